//! These need `git`, and use only repositories that they make.

use std::{fs, path::Path, process};

use plenum_protocol::{SkillInstallCommand::*, *};

use crate::{
    client::Client,
    skills::{beside, put, skill, text, versions},
};

fn git(folder: &Path, arguments: &[&str]) {
    let mut git = process::Command::new("git");
    git.current_dir(folder).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let ended = git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).output();
    assert!(ended.as_ref().is_ok_and(|ended| ended.status.success()), "{ended:?}");
}

fn commit(folder: &Path) {
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Change"]] {
        git(folder, arguments);
    }
}

fn install(client: &mut Client, offer: &SkillPreview, replace: bool) -> Result<OpenedSkill, Problem> {
    let (source, previewed) = (offer.source.clone(), Some(offer.stamp.clone()));
    client.send(Install { source, shelf: SkillShelf::Own, previewed, replace })
}

fn offers(client: &mut Client, repository: &Path) -> Vec<SkillPreview> {
    client.get(SkillInstallCommand::Preview { source: SkillSource::Git { url: text(repository), folder: None } })
}

#[test]
fn a_folder_is_installed_only_as_it_was_previewed() {
    let mut client = Client::new();
    let folder = beside(&client, "downloads");
    let preview = |client: &mut Client, prompt| {
        put(&folder, "logs", prompt);
        client
            .get::<Vec<SkillPreview>>(SkillInstallCommand::Preview { source: SkillSource::Path(text(&folder)) })
            .remove(0)
    };
    let (one, two) = (preview(&mut client, "One"), preview(&mut client, "Two"));
    assert_eq!(install(&mut client, &one, false), Err(SkillProblem::SkillChangedSinceShown.into()));
    let key = install(&mut client, &two, false).unwrap().key;
    let three = preview(&mut client, "Three");
    assert!(matches!(install(&mut client, &three, false), Err(Problem::Skill(SkillProblem::SkillExists { .. }))));
    install(&mut client, &three, true).unwrap();
    assert_eq!(versions(&mut client, &key), [three.skill, two.skill]);
}

#[test]
fn a_registrys_skill_is_updated_and_local_edits_stay_a_version() {
    let mut client = Client::new();
    let repository = beside(&client, "registry");
    put(&repository.join("skills"), "logs", "One");
    put(&repository.join("skills"), "mail", "Other");
    commit(&repository);
    client.run(AddRegistry { url: text(&repository) });
    assert_eq!(client.get::<Vec<SkillRegistry>>(Registries).len(), 1);
    let all = offers(&mut client, &repository);
    assert_eq!(
        Vec::from_iter(all.iter().map(|offer| offer.skill.clone())),
        [skill("logs", "One"), skill("mail", "Other")]
    );
    let key = install(&mut client, &all[0], false).unwrap().key;
    put(&client.home().join("skills"), "logs", "Mine");
    assert!(client.get::<Vec<SkillUpdate>>(FindUpdates).is_empty());

    put(&repository.join("skills"), "logs", "Two");
    commit(&repository);
    let update = client.get::<Vec<SkillUpdate>>(FindUpdates).remove(0);
    assert_eq!((update.is_edited, update.changes.len()), (true, 1));
    client.get::<OpenedSkill>(Update { key: key.clone(), previewed: update.offered.unwrap().stamp });
    assert_eq!(versions(&mut client, &key), ["Two", "Mine", "One"].map(|prompt| skill("logs", prompt)));
    assert!(client.get::<Vec<SkillUpdate>>(FindUpdates).is_empty());

    fs::rename(&repository, repository.with_file_name("moved")).unwrap();
    let failure = client.get::<Vec<SkillUpdate>>(FindUpdates).remove(0).offered;
    assert!(matches!(failure, Err(Problem::Skill(SkillProblem::SkillRegistryFailed { .. }))), "{failure:?}");
}

#[cfg(unix)]
#[test]
fn a_link_spoils_only_its_own_skill_and_a_submodule_is_left_out() {
    let mut client = Client::new();
    let repository = beside(&client, "registry");
    put(&repository, "linked", "One");
    std::os::unix::fs::symlink("../plain/SKILL.md", repository.join("linked/notes.md")).unwrap();
    put(&repository, "plain", "Two");
    put(&repository.join("plain/inner"), "nested", "Three");
    commit(&repository.join("plain/inner"));
    commit(&repository);
    let [linked, plain] = <[_; 2]>::try_from(offers(&mut client, &repository)).unwrap();
    let refusal = SkillProblem::SkillHoldsLink { path: "linked/notes.md".into() };
    assert_eq!(install(&mut client, &linked, false), Err(refusal.into()));
    assert_eq!(install(&mut client, &plain, false).unwrap().saved, skill("plain", "Two"));
    assert_eq!(client.refusal(AddRegistry { url: "ext::true".into() }), SkillProblem::SkillBadRepository.into());
}

#[test]
fn a_byte_order_mark_is_not_installed_and_is_no_reason_to_update() {
    const PLAIN: &str = "---\nname: logs\ndescription: Reads logs\n---\nRead\n";
    let mut client = Client::new();
    let folder = beside(&client, "marked");
    fs::create_dir_all(folder.join("logs")).unwrap();
    fs::write(folder.join("logs/SKILL.md"), format!("\u{feff}{PLAIN}")).unwrap();
    commit(&folder);
    let from_folder = SkillInstallCommand::Preview { source: SkillSource::Path(text(&folder)) };
    for offered in [client.get(from_folder), offers(&mut client, &folder)] {
        let SkillKey::Folder(path) = install(&mut client, &offered[0], true).unwrap().key else { panic!("no folder") };
        assert_eq!(fs::read_to_string(Path::new(&path).join(Skill::MAIN)).unwrap(), PLAIN);
        assert!(client.get::<Vec<SkillUpdate>>(FindUpdates).is_empty());
    }
}
