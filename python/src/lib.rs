//! `newsjury._native`: the library and the three commands, for the Python package beside this crate.
//! `newsjury/_native.pyi` has the types.

// Its symbols come from the interpreter that loads it, so no test program could be linked.
#![cfg(not(test))]

mod arguments;
mod worker;

use std::ffi::OsString;

use newsjury::{Request, commands, invocation};
use pyo3::prelude::*;

use self::arguments::{Columns, Settings, Table, refusal};
use self::worker::Worker;

/// One configuration with its models. Each call tells its `listener` of progress and notices.
#[pyclass(frozen, module = "newsjury._native")]
struct Engine(Worker);

#[pymethods]
impl Engine {
    #[new]
    fn new(settings: Settings) -> PyResult<Self> {
        Ok(Self(Worker::start(settings.config()?)?))
    }

    /// The panel's agents and labels.
    fn panel(&self, listener: &Bound<PyAny>) -> PyResult<(Vec<String>, Vec<String>)> {
        self.0.ask(listener, |tables, _| {
            let agents = tables.panel().agent_names().into_iter().map(String::from).collect();
            Ok((agents, tables.panel().labels().to_vec()))
        })
    }

    fn features(&self, listener: &Bound<PyAny>) -> PyResult<(Vec<String>, Vec<String>, String)> {
        let features = self.0.ask(listener, |tables, _| tables.features())?;
        Ok((features.agents, features.cues, features.fingerprint))
    }

    fn check(
        &self,
        table: Table,
        columns: Columns,
        prior: Option<f64>,
        with_evidence: bool,
        listener: &Bound<PyAny>,
    ) -> PyResult<Vec<String>> {
        if prior.is_some_and(|share| !(share > 0.0 && share < 1.0)) {
            return Err(refusal("a prior is a share between 0 and 1, such as 0.1"));
        }
        let request = Request { with_evidence, prior, ..Request::default() };
        self.0.ask(listener, move |tables, progress| {
            let findings = tables.check(table.frame(), columns.options(&[]), request, progress)?;
            let lines = findings.iter().map(serde_json::to_string);
            Ok(lines.collect::<Result<_, _>>().map_err(std::io::Error::from)?)
        })
    }

    fn extract(
        &self,
        table: Table,
        columns: Columns,
        stamp: Option<String>,
        listener: &Bound<PyAny>,
    ) -> PyResult<Vec<String>> {
        self.0.ask(listener, move |tables, progress| {
            let options = columns.options(tables.panel().labels());
            let lines = tables.extract(table.frame(), &options, stamp, progress)?;
            Ok(String::from_utf8_lossy(&lines).lines().map(String::from).collect())
        })
    }
}

/// Runs a command, once in a process, and gives its exit status. `python` with `launch` would
/// start it again.
#[pyfunction]
fn run(
    py: Python,
    name: &str,
    python: OsString,
    launch: Vec<OsString>,
    arguments: Vec<OsString>,
) -> PyResult<u8> {
    let command = match name {
        "agents" => commands::agents::main,
        "ensemble" => commands::ensemble::main,
        "newsjury" => commands::newsjury::main,
        _ => return Err(refusal(format!("there is no command {name:?}"))),
    };
    invocation::host(python, launch, [vec![name.into()], arguments].concat());
    Ok(py.detach(|| commands::exit_status(command)))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Engine>()?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
