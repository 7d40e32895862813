//! Weighted ridge regression, by conjugate gradients: time and memory grow linearly with the rows.

use crate::probes::vector::{add_scaled, dot};

const MAX_STEPS: usize = 400;
/// Of the first residual's squared length.
const TOLERANCE: f32 = 1e-6;

#[derive(Default)]
pub(super) struct Problem {
    pub rows: Vec<Vec<f32>>,
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
}

impl Problem {
    pub fn add(&mut self, row: Vec<f32>, target: f32, weight: f32) {
        self.rows.push(row);
        self.targets.push(target);
        self.weights.push(weight);
    }

    /// The b that minimises Σ weight·(target - row·b)² + penalty·|b|².
    pub fn solve(&self, penalty: f32) -> Vec<f32> {
        let width = self.rows.first().map_or(0, Vec::len);
        let (mut solution, mut residual) = (vec![0.0; width], vec![0.0; width]);
        for ((row, target), weight) in self.rows.iter().zip(&self.targets).zip(&self.weights) {
            add_scaled(&mut residual, weight * target, row);
        }
        let mut direction = residual.clone();
        let mut error = dot(&residual, &residual);
        let enough = error * TOLERANCE;
        for _ in 0..MAX_STEPS {
            if error <= enough {
                break;
            }
            let mut image: Vec<f32> = direction.iter().map(|x| penalty * x).collect();
            for (row, weight) in self.rows.iter().zip(&self.weights) {
                add_scaled(&mut image, weight * dot(row, &direction), row);
            }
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
