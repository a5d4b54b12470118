use std::env;
use std::fs;

fn main() {
    let args: Vec<String> = env::args().collect();
    let size: usize = args[1].parse().expect("SIZE must be a number");
    let data = fs::read(&args[2]).expect("cannot read FILE");

    let mut pieces = 0;
    let mut start = 0;
    while start < data.len() {
        let end = (start + size).min(data.len());
        let name = format!("part-{:03}.bin", pieces);
        fs::write(name, &data[start..end]).expect("cannot write a piece");
        pieces += 1;
        start += size;
    }
    println!("{}", pieces);
}
