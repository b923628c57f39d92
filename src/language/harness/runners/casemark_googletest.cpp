// Runs the wanted tests with GoogleTest.

#include "casemark_framework.h"

#include "casemark_reporter.h"

namespace {

// `Suite.Name`, also for `Prefix/Suite.Name/2` and the typed `Suite/0.Name`.
std::string function_of(const testing::TestInfo& test) {
    std::string suite = test.test_suite_name(), name = test.name();
    if (test.type_param()) {
        suite = suite.substr(0, suite.rfind('/'));
    }
    return suite.substr(suite.rfind('/') + 1) + "." + name.substr(0, name.find('/'));
}

std::string id_of(const testing::TestInfo& test) {
    return test.test_suite_name() + ("." + std::string(test.name()));
}

class Listener : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& test) override {
        reporter.start(function_of(test), id_of(test));
    }

    void OnTestPartResult(const testing::TestPartResult& part) override {
        if (!part.passed()) {
            // An exception that left the test has no place.
            const char* event = !part.failed() ? "skip" : part.file_name() ? "fail" : "error";
            reporter.note(event, part.summary(), part.file_name(), part.line_number());
        }
    }

    void OnTestEnd(const testing::TestInfo& test) override {
        reporter.finish(test.result()->Passed());
    }
};

std::string filter_for(const std::string& wanted) {
    std::size_t dot = wanted.find('.');
    if (dot == std::string::npos || wanted.find('/') != std::string::npos) {
        return wanted;
    }
    std::string typed = wanted.substr(0, dot) + "/*" + wanted.substr(dot);
    return wanted + ":" + wanted + "/*:*/" + wanted + "/*:" + typed + ":*/" + typed;
}

}  // namespace

int main(int count, char** arguments) {
    reporter.open();
    std::string filter;
    for (const std::string& it : reporter.wanted) {
        filter += filter_for(it) + ":";
    }
    testing::GTEST_FLAG(filter) = filter;
    testing::InitGoogleTest(&count, arguments);
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new Listener);
    [[maybe_unused]] int failed = RUN_ALL_TESTS();
    reporter.end();
}
