// Tells casemark how each test ended. grade/test_reports.rs describes the lines.

#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <iostream>
#include <string>
#include <sys/time.h>
#include <unistd.h>
#include <vector>

namespace {

class Reporter {
public:
    // The ids or functions that are wanted; `*` is all.
    std::vector<std::string> wanted;

    void open() {
        std::string line, mode;
        std::cin >> token >> seconds >> mode >> std::ws;
        while (std::getline(std::cin, line)) {
            file = line.substr(0, line.find('\t'));
            wanted.push_back(unescaped(line.substr(file.size() + 1)));
        }
        std::cin.clear();
        channel = fdopen(fcntl(1, F_DUPFD_CLOEXEC, 3), "w");
        dup2(2, 1);
    }

    void start(const std::string& its_function, const std::string& its_id) {
        function = its_function;
        id = its_id;
        event = "pass";
        message = place = "";
        started = std::clock();
        send("start");
        set_timer(seconds);
    }

    // Only the first failure of a test is kept.
    void note(const char* its_event, const std::string& text, const char* source, long line) {
        if (event == "pass" || event == "skip") {
            event = its_event;
            message = text.substr(0, 2000);
            place = source ? source + (":" + std::to_string(line)) : "";
        }
    }

    void skip() {
        event = "skip";
    }

    void finish(bool has_passed) {
        set_timer(0);
        send(event == "pass" && !has_passed ? "fail" : event);
    }

    [[noreturn]] void end() {
        send("end");
        std::fflush(nullptr);
        _exit(0);
    }

private:
    std::string token, file, function, id, event, message, place;
    double seconds = 0;
    std::clock_t started = 0;
    std::FILE* channel = nullptr;

    void send(const std::string& what) {
        std::string spent = std::to_string((std::clock() - started) * 1000 / CLOCKS_PER_SEC);
        std::string line = "\n" + token + "\t" + what + "\t" + file;
        for (const std::string& field : {function, id, std::string(), id, spent, message, place}) {
            line += '\t';
            for (char it : field) {
                line += it == '\\' ? "\\\\" : it == '\t' ? "\\t" : it == '\n' ? "\\n" : std::string(1, it);
            }
        }
        line += '\n';
        std::fwrite(line.data(), 1, line.size(), channel);
        std::fflush(channel);
    }

    static std::string unescaped(const std::string& text) {
        std::string plain;
        for (std::size_t at = 0; at < text.size(); at++) {
            bool is_escape = text[at] == '\\' && ++at < text.size();
            plain += !is_escape ? text[at] : text[at] == 'n' ? '\n' : text[at] == 't' ? '\t' : '\\';
        }
        return plain;
    }

    // Its signal, SIGPROF, ends the process.
    static void set_timer(double cpu_seconds) {
        itimerval timer = {};
        timer.it_value.tv_sec = static_cast<long>(cpu_seconds);
        timer.it_value.tv_usec = static_cast<long>((cpu_seconds - timer.it_value.tv_sec) * 1e6);
        setitimer(ITIMER_PROF, &timer, nullptr);
    }
};

Reporter reporter;

}  // namespace
