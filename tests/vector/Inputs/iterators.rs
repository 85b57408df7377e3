#[no_mangle]
pub fn folded(values: &[f32]) -> f32 {
    values.iter().fold(f32::NEG_INFINITY, |most, &value| most.max(value))
}

#[no_mangle]
pub fn greatest(values: &[f64]) -> Option<usize> {
    values.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map(|pair| pair.0)
}

#[no_mangle]
pub fn position(values: &[f32]) -> Option<usize> {
    values.iter().position(|&value| value > 2.0)
}
