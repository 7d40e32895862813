//! Kills, full disks, broken downloads and damaged files: docs/files.md, tried from outside.

mod damage;
mod disk;
mod downloads;
mod hub;
mod kills;
mod limits;
mod outputs;
mod privacy;
mod rig;
