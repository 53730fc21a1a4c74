//! Listing 2,000 skills, and checking, scanning and comparing files of 10,000 lines.

use std::{error::Error, fs, hint::black_box, time::Instant};

use plenum_protocol::{Skill, SkillShelf, SkillTemplate};
use plenum_skills::{check, diff, library, scan, set_body, template};
use plenum_testing::bench::{report_time, scaled};

fn time<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = black_box(work());
    report_time(name, began.elapsed());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    let sample = template(SkillTemplate::Review, "Review");
    let written = |lines: usize, step: usize| {
        let line = |index: usize| format!("Line {index} says what to do in case {}.\n", index.is_multiple_of(step));
        Skill::new(set_body(sample.main(), &(0..lines).map(line).collect::<String>()))
    };
    let (root, usual) = (tempfile::tempdir()?, written(200, 1));
    for index in 0..scaled(2000) {
        let folder = root.path().join(format!("skill-{index}"));
        fs::create_dir(&folder)?;
        fs::write(folder.join(Skill::MAIN), usual.main())?;
    }
    assert!(!time("list 2,000", || library::list(&[root.path().into()], &SkillShelf::Own)).skills.is_empty());

    let [old, near, far] = [usize::MAX, 50, 1].map(|step| written(scaled(10_000), step));
    time("check", || check(&old, None));
    time("scan", || scan(&old));
    time("diff, one line in 50", || diff(&old, &near));
    time("diff, every line", || diff(&old, &far));
    Ok(())
}
