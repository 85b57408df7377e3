fn main() {
    let numbers: Vec<f32> = (0..1000).map(|i| (i * 37 % 1000) as f32).collect();
    println!("{}", numbers.iter().fold(0.0f32, |best, x| best.max(*x)));
}
