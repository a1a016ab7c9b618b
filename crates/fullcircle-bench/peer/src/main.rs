//! Rapier's side of the speed table: `rapier-peer step|correct CARS PUSHERS PROPS`.
//!
//! Each line of input is a count. It does the work so many times, then prints the nanoseconds that each took.

#[path = "../../benches/speed/course.rs"]
mod course;
mod fleet;

use course::Scene;
use fleet::Fleet;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let count = |text: &str| text.parse::<usize>().expect("a count");
    let [cars, pushers, props] = [1, 2, 3].map(|place| count(&arguments[place]));
    let work = if arguments[0] == "correct" { Fleet::correct } else { Fleet::step };
    let mut fleet = Fleet::new(Scene { cars, pushers, props });
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let times: Vec<String> = (0..count(&line)).map(|_| work(&mut fleet).as_nanos().to_string()).collect();
        fleet.check();
        println!("{}", times.join(" "));
    }
}
