fn main() -> std::process::ExitCode {
    casemark::grader_main()
}
