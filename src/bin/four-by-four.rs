fn main() -> std::process::ExitCode {
    casemark::game_main()
}
