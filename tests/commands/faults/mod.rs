//! Kills, full disks, broken downloads and damaged files: docs/faults.md, tried from outside.

mod damage;
mod disk;
mod downloads;
mod kills;
mod limits;
mod outputs;
mod privacy;
mod rig;
