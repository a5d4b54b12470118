package tritree;

/**
 * Stands in for java.lang.Runtime. A program that wants more of it, such as a shutdown hook,
 * fails to link here and is run in a fresh JVM.
 */
public final class Runtime {
    private static final Runtime INSTANCE = new Runtime();

    private Runtime() {}

    public static Runtime getRuntime() {
        return INSTANCE;
    }

    public void exit(int status) {
        Worker.exit(status);
    }

    public void halt(int status) {
        Worker.exit(status);
    }
}
