//! Drives a real Chromium through its DevTools pipe, which needs no port and no driver program.

use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --disable-dev-shm-usage \
    --remote-debugging-pipe --window-size=1400,900";

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    events: Vec<Value>,
    last_id: u64,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            // Chromium reads commands from descriptor 3, and answers on 4.
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split(' '))
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap()).split(0);
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut answers = answers.map_while(|it| serde_json::from_slice(&it.ok()?).ok());
            answers.try_for_each(|answer: Value| sender.send(answer))
        });
        let events = Vec::new();
        let mut browser =
            Self { process, messages, session: None, events, last_id: 0, _profile: profile };
        browser.load(&format!("file://{}", page.display()));
        browser
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of every element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({selector:?})].map(it => it.textContent)");
        serde_json::from_value(self.eval(&all)).unwrap()
    }

    /// With the mouse, so that whatever covers the element gets the click instead.
    pub fn click(&mut self, selector: &str) {
        let centre = self.eval(&format!(
            "{{ const it = document.querySelector({selector:?});
                it.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
                const box = it.getClientRects()[0];
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({
                "type": kind, "x": centre[0], "y": centre[1], "button": "left", "clickCount": 1
            });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        // The browser itself closes a dialog and moves the focus, and goes by the key's number.
        let code = [("Escape", 27), ("Tab", 9)].iter().find(|it| it.0 == key).map_or(0, |it| it.1);
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Back for -1, and Forward for 1.
    pub fn travel(&mut self, steps: i32) {
        self.eval(&format!(
            "new Promise(done => {{ addEventListener('popstate', () => done()); history.go({steps}) }})"
        ));
    }

    /// The page anew, in a tab of its own, at this address.
    pub fn reopen(&mut self, address: &str) {
        self.assert_quiet();
        self.events.clear();
        self.session = None;
        self.load(address);
    }

    /// The text on each page of A4, as `pdftotext` reads it.
    pub fn print(&mut self, folder: &Path) -> String {
        let paper = json!({"paperWidth": 8.27, "paperHeight": 11.69});
        let encoded = folder.join("printed.base64");
        std::fs::write(&encoded, self.call("Page.printToPDF", paper)["data"].as_str().unwrap())
            .unwrap();
        let mut read = Command::new("sh");
        read.args(["-c", r#"base64 -d "$0" | pdftotext -layout - -"#]).arg(encoded);
        String::from_utf8(read.output().unwrap().stdout).unwrap()
    }

    /// No error, no breach of the page's policy, and no request but for the page itself.
    #[track_caller]
    pub fn assert_quiet(&self) {
        let named = |name: &'static str| self.events.iter().filter(move |it| it["method"] == name);
        let errors: Vec<_> =
            named("Runtime.exceptionThrown").chain(named("Log.entryAdded")).collect();
        assert!(errors.is_empty(), "{errors:#?}");
        let requests = named("Network.requestWillBeSent")
            .flat_map(|it| it["params"]["request"]["url"].as_str());
        let requests: Vec<_> = requests.filter(|url| !url.starts_with("data:")).collect();
        assert_eq!(requests.len(), 1, "{requests:?}");
    }

    fn load(&mut self, address: &str) {
        let target = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network", "Page"] {
            self.call(&format!("{domain}.enable"), json!({}));
        }
        self.call("Page.navigate", json!({"url": address}));
        while self.eval("location.protocol + document.readyState") != "file:complete" {
            let event = self.receive();
            self.events.push(event);
        }
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        let pipe = self.process.stdin.as_mut().unwrap();
        pipe.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{command}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("Chromium stopped answering")
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe closes, and takes its own children along.
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
