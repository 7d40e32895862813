//! Weighted ridge regression, by conjugate gradients: time and memory grow linearly with the rows.

use crate::probes::vector::{add_scaled, dot};

const MAX_STEPS: usize = 400;
/// Of the first residual's squared length.
const TOLERANCE: f32 = 1e-6;

/// One row of a problem's matrix.
pub(super) trait Row {
    /// One past its last column.
    fn width(&self) -> usize;
    fn dot(&self, other: &[f32]) -> f32;
    fn add_to(&self, total: &mut [f32], factor: f32);
}

impl Row for Vec<f32> {
    fn width(&self) -> usize {
        self.len()
    }

    fn dot(&self, other: &[f32]) -> f32 {
        dot(self, other)
    }

    fn add_to(&self, total: &mut [f32], factor: f32) {
        add_scaled(total, factor, self);
    }
}

/// The columns that are not 0, rising, with their values.
impl Row for Vec<(u32, f32)> {
    fn width(&self) -> usize {
        self.last().map_or(0, |&(column, _)| column as usize + 1)
    }

    fn dot(&self, other: &[f32]) -> f32 {
        self.iter().map(|&(column, x)| x * other[column as usize]).sum()
    }

    fn add_to(&self, total: &mut [f32], factor: f32) {
        self.iter().for_each(|&(column, x)| total[column as usize] += factor * x);
    }
}

impl<R: Row> Row for &R {
    fn width(&self) -> usize {
        R::width(self)
    }

    fn dot(&self, other: &[f32]) -> f32 {
        R::dot(self, other)
    }

    fn add_to(&self, total: &mut [f32], factor: f32) {
        R::add_to(self, total, factor);
    }
}

pub(super) struct Problem<R = Vec<f32>> {
    pub rows: Vec<R>,
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
}

impl<R> Default for Problem<R> {
    fn default() -> Self {
        Self { rows: Vec::new(), targets: Vec::new(), weights: Vec::new() }
    }
}

impl<R: Row> Problem<R> {
    pub fn add(&mut self, row: R, target: f32, weight: f32) {
        self.rows.push(row);
        self.targets.push(target);
        self.weights.push(weight);
    }

    /// The b that minimises Σ weight·(target - row·b)² + penalty·|b|².
    pub fn solve(&self, penalty: f32) -> Vec<f32> {
        let rows = || self.rows.iter().zip(&self.weights);
        let width = rows().map(|(row, _)| row.width()).max().unwrap_or(0);
        let (mut solution, mut residual) = (vec![0.0; width], vec![0.0; width]);
        for ((row, weight), target) in rows().zip(&self.targets) {
            row.add_to(&mut residual, weight * target);
        }
        let mut direction = residual.clone();
        let mut error = dot(&residual, &residual);
        let enough = error * TOLERANCE;
        for _ in 0..MAX_STEPS {
            if error <= enough {
                break;
            }
            let mut image: Vec<f32> = direction.iter().map(|x| penalty * x).collect();
            rows().for_each(|(row, weight)| row.add_to(&mut image, weight * row.dot(&direction)));
            let step = error / dot(&direction, &image);
            add_scaled(&mut solution, step, &direction);
            add_scaled(&mut residual, -step, &image);
            let previous = std::mem::replace(&mut error, dot(&residual, &residual));
            direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + error / previous * *d);
        }
        solution
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_the_normal_equations() {
        let mut problem = Problem::default();
        problem.add(vec![1.0, 0.0], 1.0, 1.0);
        problem.add(vec![1.0, 1.0], 3.0, 2.0);
        // [[4, 2], [2, 3]] b = [7, 6]
        let solution = problem.solve(1.0);
        assert!(
            (solution[0] - 1.125).abs() < 1e-3 && (solution[1] - 1.25).abs() < 1e-3,
            "{solution:?}"
        );
    }
}
