// Runs the wanted tests with version 2 or 3 of Catch2.

#define CATCH_CONFIG_RUNNER
// Older copies of version 2 do not compile with their signal handler.
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include "casemark_framework.h"

#include "casemark_reporter.h"

namespace {

#if CATCH_VERSION_MAJOR >= 3
using Base = Catch::EventListenerBase;
using Nothing = void;
#else
using Base = Catch::TestEventListenerBase;
using Nothing = bool;
#endif

class Listener : public Base {
public:
    using Base::Base;

    void testCaseStarting(const Catch::TestCaseInfo& test) override {
        is_expected_to_fail = test.expectedToFail() || test.okToFail();
        reporter.start(test.name, test.name);
    }

    Nothing assertionEnded(const Catch::AssertionStats& stats) override {
        const Catch::AssertionResult& result = stats.assertionResult;
        has_crashed |= result.getResultType() == Catch::ResultWas::FatalErrorCondition;
        if (!result.isOk()) {
            bool has_thrown = result.getResultType() == Catch::ResultWas::ThrewException;
            std::string text = has_thrown ? "uncaught exception" : result.getExpandedExpression();
            if (result.getResultType() == Catch::ResultWas::DidntThrowException) {
                text = "no exception was thrown";
            }
            if (result.hasMessage()) {
                text += (text.empty() ? "" : ": ") + std::string(result.getMessage());
            }
            Catch::SourceLineInfo at = result.getSourceInfo();
            reporter.note(has_thrown ? "error" : "fail", text, at.file, at.line);
        }
        return Nothing();
    }

    void testCaseEnded(const Catch::TestCaseStats& stats) override {
        if (has_crashed) {
            return;
        }
        Catch::Counts counts = stats.totals.testCases;
        if (is_expected_to_fail || counts.passed + counts.failed == 0) {
            reporter.skip();
        }
        reporter.finish(counts.passed > 0);
    }

private:
    bool is_expected_to_fail = false;
    // Catch2 ends the test from its signal handler. casemark tells of the crash itself.
    bool has_crashed = false;
};

// A name, as a filter that matches only that.
std::string filter_for(const std::string& name) {
    std::string filter;
    for (char it : name) {
        filter += std::string("\\,[]*~\"").find(it) == std::string::npos ? "" : "\\";
        filter += it;
    }
    return filter;
}

}  // namespace

CATCH_REGISTER_LISTENER(Listener)

int main() {
    reporter.open();
    std::string filter;
    for (const std::string& it : reporter.wanted) {
        filter += (filter.empty() ? "" : ",") + (it == "*" ? "~[.]" : filter_for(it));
    }
    const char* arguments[] = {"tests", "--order", "decl", "--out", "/dev/null"};
    Catch::Session session;
    session.applyCommandLine(5, arguments);
    Catch::ConfigData settings = session.configData();
    settings.testsOrTags = {filter};
    session.useConfigData(settings);
    session.run();
    reporter.end();
}
