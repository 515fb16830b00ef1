//! What crosses between oshrun and its agents, and who may join.

use std::fs;

use crate::*;

#[test]
fn arguments_variables_and_folders_arrive_as_typed() {
    let Some(cluster) = Cluster::with_sshd(1) else { return };
    let (folder, text) = (scratch(), "a b 'c' \"d\" $HOME `id` \\ * ;\n-np");
    let wdir = folder.path().join(text);
    fs::create_dir(&wdir).unwrap();
    let show = r#"printf '%s|' "$0" "$1" "$A" "$UCX_B" "$FI_C" "$OMP_D" "${PWD##*/}" "${PRIVATE-unset}""#;
    let job =
        script(1, show).args([text, ""]).options(["-H", "node1", "-x", &format!("A={text}"), "--no-shm"]);
    let job = ["UCX_B", "FI_C", "OMP_D", "PRIVATE"].iter().fold(job, |job, name| job.env(name, text));
    let outcome = ends(cluster.launch(job).options(["--wdir".into(), wdir]), 0, &[]);
    outcome.prints(&format!("{text}||{text}|{text}|{text}|{text}|{text}|unset|"));
}

#[test]
fn input_reaches_a_remote_pe_0_and_a_host_with_no_count_offers_its_cores() {
    let Some(cluster) = Cluster::new(2) else { return };
    let lines = "a line\n".repeat(500_000);
    assert!(
        cluster.launch(Job::new("cat")).with("-H node1,node2").feed(&lines).succeeds_quietly().stdout
            == lines
    );
    cluster.launch(Job::new("head")).args(["-1"]).with("-H node1").feed(&lines).prints("a line\n");

    let cores = Job::new("echo").run().succeeds().stdout.lines().count();
    let hosts = ends(cluster.launch(Job::new("hostname")).with("-H node1:*,login"), 0, &[]).stdout;
    assert_eq!(sorted(&hosts), [vec!["login"], vec!["node1"; cores]].concat());
}

#[test]
fn nothing_crosses_the_network_in_clear() {
    let Some(cluster) = Cluster::new(1).filter(|_| have_program("tcpdump")) else { return };
    let folder = scratch();
    let capture = folder.path().join("capture");
    let mut tcpdump = cluster.login.command("tcpdump");
    let mut tcpdump =
        spawn(tcpdump.args(["-Z", "root", "-i", "eth0", "-U", "--immediate-mode", "-w"]).arg(&capture));
    tcpdump.wait_for("listening on");
    let job = script(1, "cat; echo $0 $TOKEN").args(["sesame-argument"]);
    let job = cluster.launch(job).with("-H node1 -x TOKEN=sesame-variable");
    job.feed("sesame-input\n").prints("sesame-input\nsesame-argument sesame-variable\n");

    // This last packet shows that text in clear would have been seen, and that the job's packets have been written.
    cluster.node("node1").shell("bash -c 'echo postcard >/dev/udp/login/9'");
    let holds = |text: &[u8]| fs::read(&capture).unwrap().windows(text.len()).any(|window| window == text);
    eventually("the capture is complete", || holds(b"postcard"));
    assert!(!holds(b"sesame"));
}

#[test]
fn a_job_on_one_host_listens_on_nothing() {
    let Some(host) = Host::alone() else { return };
    let mut running = scenario(2, &["hang"]).under(host.enter()).spawn();
    running.wait_for("ready");
    assert_eq!(host.shell("ss -Hatuwn"), "");
}

#[test]
fn callers_without_the_secret_neither_disturb_nor_stall_the_launch() {
    let Some(cluster) = Cluster::new(1) else { return };
    let folder = scratch();
    let go = folder.path().join("go");
    let hold = format!(
        "until [ -e '{}' ]; do sleep 0.05; done; exec '{}' \"$@\"",
        go.display(),
        cluster.agent().display()
    );
    let agent = format!("sh '{}'", write(&folder, "slow", hold).display());
    let job = cluster.launch(script(1, "echo ready; sleep 1000"));
    let mut running =
        job.options(["-H", "node1", "--launch-timeout", "100", "--launch-agent", &agent]).spawn();

    let listeners = || cluster.login.shell("ss -Hltn");
    eventually("oshrun listens", || !listeners().is_empty());
    let port = listeners().split_whitespace().nth(3).unwrap().rsplit(':').next().unwrap().to_owned();
    // A wrong answer is hung up on, and so is a flood. Then more silent callers than oshrun will hold stay while the
    // agent calls.
    let callers = r#"to=/dev/tcp/127.0.0.1/$0
        exec 3<>$to; head -c 52 /dev/zero >&3; [ "$(wc -c <&3)" = 48 ] || exit
        exec 3<>$to; ! head -c 1G /dev/zero >&3 2>/dev/null || exit
        exec 3<>$to; printf 'GET' >&3
        for _ in $(seq 400); do exec {fd}<>$to; done
        touch "$1"; exec cat <&$fd >/dev/null"#;
    run(cluster.login.command("bash").args(["-c", callers, &port]).arg(go)).succeeds_quietly();
    running.wait_for("ready");
    assert_eq!(listeners(), "");
    let processes = cluster.node("node1").processes();
    assert!(processes.iter().any(|(_, line)| line.ends_with("/oshrun --agent")), "{processes:?}");
    running.signal(libc::SIGTERM);
    assert_eq!(running.wait(TIME_LIMIT).stderr, "");
}

#[test]
fn a_launch_agent_that_hangs_is_given_up_on() {
    let Some(host) = Host::alone() else { return };
    let agent = "sh -c 'echo still trying; sleep 1000'";
    let job = Job::new("true").options(["-H", "far", "--launch-timeout", "1", "--launch-agent", agent]);
    ends(job.under(host.enter()), 1, &["no answer from far after 1 s"]);
    let job = Job::new("true").with("--host=-oProxyCommand=true");
    ends(job.under(host.enter()), 2, &["-oProxyCommand"]);
}
