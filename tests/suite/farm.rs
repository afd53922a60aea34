//! `rts farm`, against stand-ins for Slurm's commands. `.ci/slurm` tries it on the real ones.

use crate::films::FILM;
use crate::support::{Folder, interrupt};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

const AWKWARD: &str = "it's $(touch hacked) \"5%\" `x`";

/// It notes its arguments, one job a line, gives the job's number unless it is quiet, and may wait for the file `end`.
const SBATCH: &str = r#"
printf '%s|' "$@" ${SBATCH_ARRAY_INX:+"--array=$SBATCH_ARRAY_INX"} >> jobs; echo >> jobs
case " $* " in *" --qu"* | *" -Q "* | *" -HQ "*) ;; *) echo "$(wc -l < jobs);cluster" ;; esac
case " $* " in *" --wait "*) while [ ! -e end ] && [ -e jobs ]; do sleep 0.05; done; exit "$(cat end)" ;; esac
"#;

/// `squeue` shows the file `queue`. Like the real ones, it and `scancel` pass over the jobs that a variable rules out.
fn cluster(scene: &str) -> Folder {
    let folder = Folder::with(scene);
    let programs = [
        ("sbatch", SBATCH),
        ("squeue", "env | grep -q ^SQUEUE_ || cat queue"),
        ("scancel", "env | grep -q ^SCANCEL_ || echo \"$@\" > cancelled"),
        ("scontrol", "echo 'MaxArraySize   = 1001'; echo 'SchedulerParameters = a,max_array_tasks=3,b'"),
    ];
    for (name, body) in programs {
        let name = format!("bin/{name}");
        folder.write(&name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(folder.path(&name), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder.write("queue", "").write("jobs", "");
    folder
}

fn command(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = folder.command("farm");
    command.args(arguments).env("PATH", format!("{}:/usr/bin:/bin", folder.path("bin").display()));
    command
}

#[track_caller]
fn farm(folder: &Folder, arguments: &[&str], status: i32) -> String {
    said_by(&mut command(folder, arguments), status)
}

#[track_caller]
fn said_by(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said
}

fn jobs(folder: &Folder) -> Vec<String> {
    String::from_utf8(folder.read("jobs")).unwrap().lines().map(String::from).collect()
}

/// Runs a script as a node would, from elsewhere.
fn run(folder: &Folder, script: &str, first: u32, task: u32) -> bool {
    let mut command = Command::new("sh");
    command.arg(folder.path(script)).arg(first.to_string()).env("SLURM_ARRAY_TASK_ID", task.to_string());
    command.current_dir(folder.path("bin")).output().unwrap().status.success()
}

#[test]
fn the_frozen_copy_serves_every_kind_of_path_and_text_stays_text() {
    let folder = cluster("");
    let scene = format!(
        "{FILM}import \"../lib/a.rts\"\nimport \"../lib/../lib/a.rts\" as same\nparam skin = \"\"
        mesh {{ file: \"{}\" }}.translate(same.lift)\nif frame == 3 {{ box {{ color: texture(skin) }}.translate(lift) }}",
        folder.path("lib/m.obj").display()
    );
    folder
        .write("in/scene.rts", scene)
        .write("lib/a.rts", "let lift = [0, 1, 0]")
        .write("lib/m.obj", "mtllib C:\\old\\M.MTL\nv 0 0 0\nv 3 0 0\nv 0 3 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n")
        .write("lib/m.mtl", "newmtl a\nmap_Kd ../in/t.ppm\n")
        .write("in/t.ppm", "P3 1 1 255 0 200 0\n")
        .write(&format!("in/{AWKWARD}"), "P3 1 1 255 200 0 0\n");
    let (set, output) = (format!("--set=skin={AWKWARD}"), format!("{AWKWARD}.apng"));
    let local = folder.command("render in/scene.rts -q -o local.apng --samples 2").arg(&set).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&local.stderr), "");
    farm(&folder, &["in/scene.rts", "--jobs=2", "--samples=2", &set, "-o", &output], 0);
    ["in", "lib"].iter().for_each(|name| std::fs::remove_dir_all(folder.path(name)).unwrap());

    assert!((0..2).all(|task| run(&folder, &format!("{output}.farm/render.sh"), 1, task)));
    assert!(run(&folder, &format!("{output}.farm/merge.sh"), 0, 0));
    assert!(folder.read(&output) == folder.read("local.apng"));
    assert!(!walkdir::WalkDir::new(folder.path("")).into_iter().any(|entry| entry.unwrap().file_name() == "hacked"));
    assert!(!folder.path(&format!("{output}.farm/parts")).exists());
}

#[test]
fn passes_reach_the_merged_picture() {
    let folder = cluster(FILM);
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "--passes=depth", "-o", "a.png"], 2).contains("only an EXR"));
    farm(&folder, &["scene.rts", "--jobs=2", "--passes=depth,albedo", "-o", "a.exr"], 0);
    assert!((0..2).all(|task| run(&folder, "a.exr.farm/render.sh", 1, task)));
    assert!(run(&folder, "a.exr.farm/merge.sh", 0, 0));
    folder.run("render scene.rts --passes albedo,depth -o local.exr", 0);
    assert!(folder.read("a.exr") == folder.read("local.exr"));
}

#[test]
fn only_what_is_missing_is_submitted_again() {
    let (folder, arguments) = (cluster(FILM), ["scene.rts", "--jobs=5", "-o", "a.gif", "--", "--time=5"]);
    farm(&folder, &arguments, 0);
    let first = jobs(&folder);
    assert!(first[0].contains("|--time=5|--parsable|--array=0-2|") && first[0].ends_with("render.sh|1|"), "{first:?}");
    assert!(first[1].contains("--array=0-1|") && first[1].ends_with("|4|") && first[2].contains("afterany:1:2|"));

    // Shard 1 is done, 2 is cut short, 3 and 4 are lost, and 5 is running.
    assert!((0..2).all(|task| run(&folder, "a.gif.farm/render.sh", 1, task)));
    assert!(!run(&folder, "a.gif.farm/merge.sh", 0, 0));
    folder.write("a.gif.farm/parts/2.part", &folder.read("a.gif.farm/parts/2.part")[..500]);
    folder.write("queue", "1 2 COMPLETING\n2 1 RUNNING\n3 N/A PENDING\n77 0 RUNNING\n");
    assert!(farm(&folder, &arguments, 0).contains("submitted 3 of 5"));
    let second = &jobs(&folder)[3..];
    assert!(second[0].contains("--array=1-2|") && second[1].contains("--array=0|"), "{second:?}");
    assert!(second[2].contains("afterany:2:4:5|") && folder.read("cancelled") == b"3\n");

    folder.write("queue", "").write("scene.rts", format!("{FILM}box {{}}"));
    assert!(farm(&folder, &arguments, 1).contains("another state of the scene"));
    assert!(farm(&folder, &["scene.rts", "--jobs=5", "-o", "a.gif", "--resume"], 0).contains("submitted 4 of 5"));
}

#[test]
fn nothing_is_submitted_by_a_dry_run_or_for_a_mistake() {
    let folder = cluster(&format!("{FILM}assert(frame != 3)"));
    let before = folder.names();
    let printed = farm(&folder, &["scene.rts", "--jobs=1500", "--frames=0..3", "-o", "a.gif", "--dry-run"], 0);
    assert!(["#!/bin/sh", "0-1000", "0-498", "afterany:JOB1:JOB2"].iter().all(|it| printed.contains(it)), "{printed}");
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "-o", "a.gif"], 1).contains("in frame 3"));
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "-o", "-"], 2).contains("stream"));
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "--folder=bin"], 1).contains("not a farm's"));
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "--resume"], 2).contains("no unfinished job"));
    assert!(jobs(&folder).is_empty() && folder.names() == before);
    folder.write("bin/sbatch", "#!/bin/sh\necho no such partition >&2; exit 1");
    assert!(farm(&folder, &["scene.rts", "--jobs=2"], 1).contains("no such partition"));
}

#[test]
fn the_users_own_slurm_variables_hide_no_job() {
    let filters = ["SQUEUE_PARTITION", "SQUEUE_ACCOUNT", "SQUEUE_NAMES", "SQUEUE_STATES", "SCANCEL_PARTITION"];
    for variable in filters.into_iter().chain(["SBATCH_ARRAY_INX"]) {
        let folder = cluster("sphere {}");
        let farm = |status| said_by(command(&folder, &["scene.rts", "--jobs=2"]).env(variable, "7"), status);
        farm(0);
        folder.write("queue", "1 0 RUNNING\n1 1 PENDING\n2 N/A PENDING\n");
        assert!(farm(0).contains("submitted 0 of 2"), "{variable}");
        assert_eq!(folder.read("cancelled"), b"2\n", "{variable}");
        assert!(!jobs(&folder)[2].contains("--array"), "{variable}");
        folder.write("scene.rts", "box {}");
        assert!(farm(1).contains("another state of the scene"), "{variable}");
    }
}

#[test]
fn a_quiet_sbatch_still_gives_its_jobs() {
    for quiet in ["--quiet", "--qui", "-Q", "-HQ"] {
        let folder = cluster("sphere {}");
        assert!(farm(&folder, &["scene.rts", "--jobs=2", "--", quiet], 0).contains("the merge as job 2"), "{quiet}");
        assert_eq!(jobs(&folder)[0].contains("|-H|"), quiet == "-HQ");
    }
}

#[test]
fn a_throttle_holds_for_all_the_shards_and_not_for_the_merge() {
    for throttle in [&["--array=0-9%2"][..], &["--array", "%2"], &["-a", "1-5%2"], &["-a%2"]] {
        let folder = cluster("sphere {}");
        farm(&folder, &[&["scene.rts", "--jobs=5", "--"], throttle, &["-J", "-a"]].concat(), 0);
        let [first, second, merge] = &jobs(&folder)[..] else { panic!("{:?}", jobs(&folder)) };
        assert!(first.contains(".log|-J|-a|--parsable|--array=0-2%2|/"), "{first}");
        assert!(second.contains("|--array=0-1%2|--dependency=afterany:1|"), "{second}");
        assert!(merge.contains(".log|-J|-a|--parsable|--dependency=afterany:1:2|/"), "{merge}");
    }
}

#[test]
fn options_that_would_lose_track_of_the_jobs_are_refused() {
    let folder = cluster("sphere {}");
    for (option, advice) in
        [("--array=0-9", "--jobs"), ("--clusters=far", "SLURM_CLUSTERS"), ("-Mfar", "SLURM_CLUSTERS")]
    {
        assert!(farm(&folder, &["scene.rts", "--jobs=2", "--", option], 2).contains(advice), "{option}");
    }
    assert!(jobs(&folder).is_empty());
}

#[test]
fn a_wait_says_that_the_merge_failed_only_if_it_did() {
    let folder = cluster("sphere {}");
    let waiting = ["scene.rts", "--jobs=2", "--wait"];
    // Ctrl-C reaches the whole process group, and `kill` only rts.
    for (more, is_group) in [(None, true), (None, false), (Some("--resume"), true)] {
        let mut farm = command(&folder, &waiting).args(more).process_group(0).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = BufReader::new(farm.stderr.take().unwrap());
        let mut said = String::new();
        stderr.read_line(&mut said).unwrap();
        if is_group {
            let kill = format!("kill -s INT -- -{}", farm.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        } else {
            interrupt(&farm);
        }
        stderr.read_to_string(&mut said).unwrap();
        assert_eq!(farm.wait().unwrap().code(), Some(130), "{said}");
        assert!(said.contains("the jobs go on") && !said.contains("failed"), "{said}");
    }
    assert!(!folder.path("cancelled").exists());

    folder.write("end", "1");
    assert!(farm(&folder, &["scene.rts", "--jobs=2", "--", "-W"], 1).contains("the merge failed"));
    assert!(!jobs(&folder)[6].contains("-W") && jobs(&folder)[7].contains("|--wait|"));
    folder.write("queue", "10 N/A PENDING\n");
    assert!(farm(&folder, &waiting, 1).contains("still in the queue"));
    folder.write("end", "0").write("queue", "");
    farm(&folder, &waiting, 0);
}
