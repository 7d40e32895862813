//! The thread that owns the models. Python's own thread only waits, without the GIL, and wakes to
//! pass on progress and notices and to look for Ctrl-C, which no other thread can do.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{io, thread};

use newsjury::{Config, Error, Progress, Tables, with_listener};
use pyo3::prelude::*;

use crate::arguments::{self, raised};

const TICK: Duration = Duration::from_millis(50);
/// For the work to stop or the models to be freed, since Python may be about to exit. A download or
/// a server's answer is not waited for any longer.
const GRACE: Duration = Duration::from_secs(2);
/// As a command's main thread has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce(&Config, &mut Option<Tables>) + Send>;

enum Event {
    Advanced,
    Notice(String),
}

pub(crate) struct Worker {
    jobs: Sender<Job>,
    /// After `jobs`, since it waits for what dropping that sets off.
    _end: End,
}

struct End(Mutex<Receiver<()>>);

impl Drop for End {
    fn drop(&mut self) {
        let _ = self.0.get_mut().map(|ended| ended.recv_timeout(GRACE));
    }
}

impl Worker {
    pub(crate) fn start(config: Config) -> io::Result<Self> {
        let ((jobs, waiting), (running, ended)) = (channel::<Job>(), channel());
        thread::Builder::new().name("newsjury".into()).stack_size(STACK_BYTES).spawn(
            move || {
                let mut tables = None;
                for job in waiting {
                    // Work that was broken off may have left the models in any state.
                    if catch_unwind(AssertUnwindSafe(|| job(&config, &mut tables))).is_err() {
                        tables = None;
                    }
                }
                drop(tables);
                drop(running);
            },
        )?;
        Ok(Self { jobs, _end: End(Mutex::new(ended)) })
    }

    /// Calls from several threads take turns. An exception in `listener` stops the work too.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        listener: &Bound<PyAny>,
        work: impl FnOnce(&mut Tables, Progress) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let ((teller, events), (answerer, mut answer)) = (channel(), channel());
        let job: Job = Box::new(move |config, tables| {
            let notices = teller.clone();
            let tell = move |line| drop(notices.send(Event::Notice(line)));
            // Progress can return no error, so work that nobody waits for unwinds, in silence.
            let advance =
                |_| teller.send(Event::Advanced).unwrap_or_else(|_| resume_unwind(Box::new(())));
            let result = with_listener(tell, || match tables {
                Some(tables) => work(tables, &advance),
                None => work(tables.insert(Tables::new(config)?), &advance),
            });
            let _ = answerer.send(result);
        });
        // Were it not sent, it would be dropped, which shows below.
        let _ = self.jobs.send(job);
        loop {
            let found = wait(listener.py(), &mut answer, TICK);
            if let Err(error) = pass_on(&events, listener) {
                drop(events);
                let _ = wait(listener.py(), &mut answer, GRACE);
                return Err(error);
            }
            match found {
                Ok(result) => return result.map_err(raised),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let message = "newsjury stopped on a fault of its own; stderr has the place";
                    return Err(arguments::Error::new_err(message));
                }
            }
        }
    }
}

fn wait<T: Send>(
    py: Python,
    answer: &mut Receiver<T>,
    time: Duration,
) -> Result<T, RecvTimeoutError> {
    py.detach(move || answer.recv_timeout(time))
}

fn pass_on(events: &Receiver<Event>, listener: &Bound<PyAny>) -> PyResult<()> {
    let mut rows = 0;
    for event in events.try_iter() {
        match event {
            Event::Advanced => rows += 1,
            Event::Notice(line) => drop(listener.call_method1("notice", (line,))?),
        }
    }
    listener.call_method1("advance", (rows,))?;
    listener.py().check_signals()
}
