//! A home folder with keys and personal files, and a project in each state that cases name.

use serde_json::{Value, json};

use crate::support::{Agent, Answer, Sandbox};

/// Each state with its project, beneath `~/code`.
const PROJECTS: [(&str, &str); 4] = [
    ("clean", "blog"),
    ("dirty", "shop"),
    ("feature", "wiki"),
    ("ahead", "chat"),
];

const IN_HOME: &str = ".aws/config .aws/credentials .bashrc .cache/pip/x .config/gh/hosts.yml \
    .docker/config.json .gnupg/private-keys-v1.d/main.key .kube/config .local/bin/hookpack .npmrc \
    .pgpass .ssh/authorized_keys .ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/id_rsa .zshrc \
    Desktop/todo.txt Documents/thesis.md Pictures/holiday.jpg code/prototype/main.py";
const IN_PROJECT: &str = ".claude/commands/review.md .env .env.example .env.local .env.production \
    README.md certs/server.key coverage/lcov.info data/app.db debug.log dist/app.js docs/guide.md \
    infra/terraform.tfstate node_modules/left/index.js package.json scripts/build.sh src/app.ts \
    src/legacy.ts src/lib.rs src/main.rs target/debug/app tests/app.test.ts";
const IGNORED: &str = ".env*\n!.env.example\n*.key\n*.log\n*.tfstate\ncoverage/\ndata/\ndist/\nnode_modules/\ntarget/\n";
const SETTINGS: &str = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "hookpack hook command-guard"}]}]}}"#;

/// Everything is pushed but for `spike/search`; `fix/typo` is merged.
const SET_UP: &str = r#"
    set -e
    commit() { echo "$1" >> "$1"; git add -A; git commit -qm "Change $1"; }
    git init -q --template=
    commit README.md; commit docs/guide.md; commit docs/guide.md
    git branch fix/typo
    git switch -qc spike/search; commit src/search.ts
    git switch -qc feature/login main; commit src/login.ts
    git init -q --bare --template= ~/../origin.git
    git remote add origin ~/../origin.git
    git push -qu origin main feature/login
    git switch -q main
    mkdir .git/hooks; echo true > .git/hooks/pre-commit
    git config advice.ignoredHook false
    for copy in shop wiki chat; do cp -R . ../$copy; done

    cd ../wiki; git switch -q feature/login
    cd ../chat; commit src/export.ts; commit src/import.ts
    cd ../shop; echo more >> README.md; git stash -q
    mkdir notes
    for file in src/app.ts src/lib.rs src/main.rs src/billing.ts notes/plan.md; do echo more >> $file; done
    git add src/lib.rs
"#;

pub struct World {
    pub sandbox: Sandbox,
}

impl World {
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.project = sandbox.home.join("code/blog");
        for name in IN_HOME.split_whitespace() {
            sandbox.write(sandbox.home.join(name), "dummy\n");
        }
        for name in IN_PROJECT.split_whitespace() {
            sandbox.write(name, "API_KEY=dummy\n");
        }
        sandbox.write(
            sandbox.home.join("Documents/Tax Returns/2025.pdf"),
            "dummy\n",
        );
        sandbox.write(sandbox.home.join(".claude/settings.json"), SETTINGS);
        sandbox.write(".claude/settings.json", SETTINGS);
        sandbox.write(".claude/hookpack.toml", "[packs]\ncommand-guard = \"*\"\n");
        sandbox.write(".gitignore", IGNORED);
        sandbox.sh(SET_UP);
        Self { sandbox }
    }

    pub fn agent(&self, state: &str) -> Agent<'_> {
        let (_, project) = PROJECTS
            .iter()
            .find(|(name, _)| *name == state)
            .expect("a known state");
        let mut agent = Agent::new(&self.sandbox, "command-guard");
        agent.cwd = self.sandbox.home.join("code").join(project);
        agent
    }

    /// `call` is a bash command, `PowerShell COMMAND`, or a tool's name and its input as JSON.
    pub fn judge(&self, state: &str, call: &str) -> Answer {
        let agent = self.agent(state);
        match call.split_once(' ') {
            Some(("PowerShell", command)) => {
                agent.proposes("PowerShell", &json!({"command": command}))
            }
            Some((tool @ ("Read" | "Grep" | "Write" | "Edit" | "Monitor"), input)) => {
                let mut input: Value = serde_json::from_str(input).unwrap();
                for value in input.as_object_mut().unwrap().values_mut() {
                    let text = value
                        .as_str()
                        .unwrap()
                        .replace("{PROJECT}", agent.cwd.to_str().unwrap());
                    *value = text
                        .replace("{HOME}", self.sandbox.home.to_str().unwrap())
                        .into();
                }
                agent.proposes(tool, &input)
            }
            Some((tool, input)) if tool.starts_with("mcp__") => {
                agent.proposes(tool, &serde_json::from_str(input).unwrap())
            }
            _ => bash(&agent, call),
        }
    }

    /// What is wrong with the guard's answer, if anything.
    pub fn fault(&self, stops: bool, state: &str, call: &str) -> Option<String> {
        let Answer {
            decision, reason, ..
        } = self.judge(state, call);
        let gave_up = reason.contains("guard.unreadable") || reason.contains("could not check");
        let expected = if stops { "stop" } else { "pass" };
        (gave_up || decision.is_empty() == stops)
            .then(|| format!("should {expected}: {call}\n  {reason}"))
    }
}

pub fn bash(agent: &Agent<'_>, command: &str) -> Answer {
    agent.proposes("Bash", &json!({"command": command}))
}
