package tritree;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Stands in for java.lang.Runtime. A program that wants more of it fails to link here, and is run
 * in a fresh JVM.
 */
public final class Runtime {
    private static final Runtime INSTANCE = new Runtime();
    private static final java.lang.Runtime REAL = java.lang.Runtime.getRuntime();
    private static final List<Thread> HOOKS = new CopyOnWriteArrayList<>();

    private Runtime() {}

    public static Runtime getRuntime() {
        return INSTANCE;
    }

    static void runHooks() throws InterruptedException {
        for (Thread hook : HOOKS) {
            hook.start();
        }
        for (Thread hook : HOOKS) {
            hook.join();
        }
        HOOKS.clear();
    }

    public void addShutdownHook(Thread hook) {
        HOOKS.add(hook);
    }

    public void exit(int status) {
        Worker.exit(status);
    }

    public void halt(int status) {
        HOOKS.clear();
        Worker.exit(status);
    }

    public int availableProcessors() {
        return REAL.availableProcessors();
    }

    public long freeMemory() {
        return REAL.freeMemory();
    }

    public long totalMemory() {
        return REAL.totalMemory();
    }

    public long maxMemory() {
        return REAL.maxMemory();
    }

    public void gc() {
        REAL.gc();
    }
}
