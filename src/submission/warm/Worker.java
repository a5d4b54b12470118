package tritree;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.Semaphore;

/** Runs one program again and again, each time as if the JVM had just started. */
public final class Worker extends ThreadGroup {
    /** The program's classes use these in place of FileDescriptor's. */
    public static volatile FileDescriptor in, out, err;

    private static final int CASES_BETWEEN_COLLECTIONS = 400;
    private static final long UNWIND_MILLIS = 100;
    private static final Thread COORDINATOR = Thread.currentThread();
    private static final Worker THREADS = new Worker();

    private static Semaphore collected;
    private static Integer exitStatus;
    private static volatile boolean threw;
    private static volatile boolean undecided;

    private static final class Exit extends Error {
        private static final long serialVersionUID = 1;

        Exit() {
            super(null, null, false, false);
        }
    }

    private Worker() {
        super("main");
    }

    /**
     * Stands in for System.exit. It unwinds only once the output has been collected, since a
     * finally block could flush a writer that a real exit would have lost.
     */
    public static void exit(int status) {
        Semaphore gate;
        synchronized (Worker.class) {
            gate = collected;
            if (exitStatus == null) {
                exitStatus = status & 0xff;
                COORDINATOR.interrupt();
            }
        }
        gate.acquireUninterruptibly();
        throw new Exit();
    }

    @Override
    public void uncaughtException(Thread thread, Throwable error) {
        // A class that does not link may be our doing.
        undecided |= error instanceof LinkageError && !(error instanceof ExceptionInInitializerError);
        if (!(error instanceof Exit)) {
            super.uncaughtException(thread, error);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Loader.read(arguments[0]);
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        try (BufferedReader orders =
                        new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/3"), "UTF-8"));
                OutputStream answers = new FileOutputStream("/dev/fd/4")) {
            for (int served = 1; serve(arguments[1], orders, answers); served++) {
                System.setProperties((Properties) properties.clone());
                Locale.setDefault(locale);
                Thread.setDefaultUncaughtExceptionHandler(null);
                if (served % CASES_BETWEEN_COLLECTIONS == 0) {
                    // This closes the files that cases have leaked, without flushing them.
                    System.gc();
                }
            }
        } finally {
            java.lang.Runtime.getRuntime().halt(0);
        }
    }

    /** Returns whether the JVM is fit for another case. */
    private static boolean serve(String mainClass, BufferedReader orders, OutputStream answers)
            throws IOException, InterruptedException {
        say(answers, "ready");
        String order = orders.readLine();
        if (order == null) {
            return false;
        }
        try (FileInputStream stdin = new FileInputStream(".stdin");
                FileOutputStream stdout = new FileOutputStream(".stdout");
                FileOutputStream stderr = new FileOutputStream(".stderr")) {
            in = stdin.getFD();
            out = stdout.getFD();
            err = stderr.getFD();
            System.setIn(new BufferedInputStream(stdin));
            System.setOut(new PrintStream(new BufferedOutputStream(stdout, 128), true));
            // A system call for each line would make a talkative program slow.
            PrintStream errors = new PrintStream(new BufferedOutputStream(stderr), false);
            System.setErr(errors);
            synchronized (Worker.class) {
                collected = new Semaphore(0);
                exitStatus = null;
                threw = false;
            }
            start(mainClass, order.isEmpty() ? new String[0] : order.split("\t", -1));
            int status = awaitEnd();
            Runtime.runHooks();
            errors.flush();
            say(answers, undecided ? "undecided" : Integer.toString(status));
            orders.readLine();
            collected.release(Integer.MAX_VALUE);
            for (Thread thread : threads()) {
                thread.join(UNWIND_MILLIS);
            }
        }
        return THREADS.activeCount() == 0;
    }

    private static void start(String mainClass, String[] arguments) {
        Loader loader = new Loader();
        Thread main = new Thread(THREADS, "main") {
            @Override
            public void run() {
                try {
                    invokeMain(Class.forName(mainClass, true, loader), arguments);
                } catch (InvocationTargetException | ExceptionInInitializerError error) {
                    threw = true;
                    Throwable cause = error instanceof Error ? error : error.getCause();
                    getUncaughtExceptionHandler().uncaughtException(this, cause);
                } catch (ReflectiveOperationException | RuntimeException error) {
                    undecided = true;
                }
            }
        };
        main.setContextClassLoader(loader);
        main.start();
    }

    /** From Java 25, main need be neither public nor static, nor take arguments. */
    private static void invokeMain(Class<?> program, String[] arguments) throws ReflectiveOperationException {
        Method entry = findMain(program, String[].class);
        entry = entry != null ? entry : findMain(program);
        if (entry == null) {
            throw new NoSuchMethodException("main");
        }
        Object instance = null;
        if (!Modifier.isStatic(entry.getModifiers())) {
            Constructor<?> constructor = program.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        entry.setAccessible(true);
        entry.invoke(instance, entry.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static Method findMain(Class<?> program, Class<?>... parameters) {
        for (Class<?> owner = program; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals("main")
                        && !Modifier.isPrivate(method.getModifiers())
                        && Arrays.equals(method.getParameterTypes(), parameters)) {
                    return method;
                }
            }
        }
        return null;
    }

    /** A JVM ends at System.exit, or with its last thread that is no daemon. */
    private static int awaitEnd() {
        try {
            for (boolean waited = true; waited; ) {
                waited = false;
                for (Thread thread : threads()) {
                    if (!thread.isDaemon()) {
                        thread.join();
                        waited = true;
                    }
                }
            }
        } catch (InterruptedException exited) {
            // The status is read below.
        }
        synchronized (Worker.class) {
            Thread.interrupted();
            if (exitStatus == null) {
                exitStatus = threw ? 1 : 0;
            }
            return exitStatus;
        }
    }

    private static Thread[] threads() {
        Thread[] threads = new Thread[THREADS.activeCount() + 8];
        return Arrays.copyOf(threads, THREADS.enumerate(threads));
    }

    private static void say(OutputStream answers, String line) throws IOException {
        answers.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
