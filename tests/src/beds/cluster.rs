//! Several hosts on a switch.

use std::path::PathBuf;

use super::{Host, have_transports, write_script};
use crate::{Job, TIME_LIMIT, command, find_program, needs, read, run, within, write};

/// A host called `login`, which holds the switch, and nodes called `node1`, `node2` and so on.
pub struct Cluster {
    /// Where jobs are started.
    pub login: Host,
    nodes: Vec<Host>,
    has_sshd: bool,
}

/// The login host is number 0. The range is reserved for documentation, and has no route out of the bed.
fn address(number: usize) -> String {
    format!("192.0.2.{}", number + 100)
}

impl Cluster {
    /// `count` nodes, reached by a launch agent.
    pub fn new(count: usize) -> Option<Self> {
        have_transports().then_some(())?;
        let names: Vec<_> =
            std::iter::once("login".into()).chain((1..=count).map(|n| format!("node{n}"))).collect();
        let addresses: String =
            names.iter().enumerate().map(|(n, name)| format!("{} {name}\n", address(n))).collect();
        let mut nodes = names.iter().map(|name| Host::new(name, &addresses)).collect::<Option<Vec<_>>>()?;
        let login = nodes.remove(0);

        let bring_up =
            |number| format!("ip address add {}/24 dev eth0; ip link set eth0 up", address(number));
        login.shell(&format!("ip link add eth0 type bridge; {}", bring_up(0)));
        let mut cases = String::new();
        for (node, number) in nodes.iter().zip(1..) {
            let (name, id) = (node.name(), node.id());
            login.shell(&format!(
                "ip link add {name} type veth peer name eth0 netns {id}; ip link set {name} master eth0 up"
            ));
            node.shell(&bring_up(number));
            cases += &format!("{name}) enter='{}' ;;\n", node.enter()[0].display());
        }

        // Like ssh, the agent passes on neither the folder nor the environment.
        let agent = format!(
            r#"case ${{1#*@}} in
            {cases} *) echo "agent: no route to $1" >&2; exit 255 ;;
            esac
            shift; cd /; exec "$enter" env -i PATH="$PATH" HOME="$HOME" sh -c "$*""#
        );
        let cluster = Self { login, nodes, has_sshd: false };
        write_script(&cluster.agent(), &agent);
        Some(cluster)
    }

    /// `count` nodes that each run sshd, with keys made for this bed alone.
    pub fn with_sshd(count: usize) -> Option<Self> {
        needs!("sshd", "ssh");
        let mut cluster = Self::new(count)?;
        let folder = cluster.login.folder().to_owned();
        let dir = folder.display();
        run(command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.join("key")))
            .succeeds();
        write(&folder, "known_hosts", format!("* {}", read(&folder, "key.pub")));
        let server = format!(
            "HostKey {dir}/key\nAuthorizedKeysFile {dir}/key.pub\nStrictModes no\nPidFile none\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nSetEnv HOME={dir}\n"
        );
        let client =
            format!("IdentityFile {dir}/key\nIdentityAgent none\nUserKnownHostsFile {dir}/known_hosts\n");
        let (server, client) = (write(&folder, "sshd_config", server), write(&folder, "ssh_config", client));
        let ssh = format!(r#"exec '{}' -F '{}' "$@""#, find_program("ssh")?.display(), client.display());
        write_script(&folder.join("ssh"), &ssh);

        for node in &mut cluster.nodes {
            node.shell("mkdir /run/sshd");
            node.serve([find_program("sshd")?, "-Def".into(), server.clone()]);
        }
        for node in &cluster.nodes {
            assert!(within(TIME_LIMIT, || node.log().contains("Server listening")), "sshd: {}", node.log());
        }
        cluster.has_sshd = true;
        Some(cluster)
    }

    /// Makes `job` start on the login host and reach the nodes. The caller names the hosts.
    pub fn launch(&self, job: Job) -> Job {
        let job = job.under(self.login.enter());
        if self.has_sshd {
            let path = std::env::var("PATH").unwrap_or_default();
            job.env("PATH", format!("{}:{path}", self.login.folder().display()))
        } else {
            job.options(["--launch-agent".into(), self.agent()])
        }
    }

    /// The launch agent, which is run as `AGENT NODE COMMAND...`.
    pub fn agent(&self) -> PathBuf {
        self.login.folder().join("agent")
    }

    /// The node called `name`.
    #[track_caller]
    pub fn node(&self, name: &str) -> &Host {
        self.nodes.iter().find(|node| node.name() == name).expect("a node of that name")
    }

    /// Unplugs a node at the switch. Its packets vanish, and neither side is told.
    pub fn cut(&self, name: &str) {
        self.login.shell(&format!("ip link set {name} nomaster"));
    }

    /// Plugs a node back in.
    pub fn mend(&self, name: &str) {
        self.login.shell(&format!("ip link set {name} master eth0"));
    }

    /// Asserts that within 30 seconds nothing is left on any host.
    #[track_caller]
    pub fn assert_idle(&self) {
        self.nodes.iter().chain([&self.login]).for_each(Host::assert_idle);
    }
}
