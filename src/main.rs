fn main() -> std::process::ExitCode {
    tritree_check::command_line()
}
