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
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** Runs one program again and again, each time as if the JVM had just started. */
public final class Worker implements Thread.UncaughtExceptionHandler {
    /** The program's classes use these in place of FileDescriptor's. */
    public static volatile FileDescriptor in, out, err;

    private static final int CASES_BETWEEN_COLLECTIONS = 1000;
    private static final long UNWIND_MILLIS = 100;
    private static final Thread MAIN = Thread.currentThread();
    private static final Worker HANDLER = new Worker();
    /** From Java 25, IO.readln keeps its reader here, and so would go on with the last case's input. */
    private static final Field CONSOLE_READER = consoleReader();

    private static BufferedReader orders;
    private static OutputStream answers;
    private static PrintStream errors;
    private static Loader loader;
    /** Whether the case's output has been collected. */
    private static volatile boolean isOver;
    private static volatile boolean hasToUnwind;
    private static volatile boolean undecided;

    private static final class Exit extends Error {
        private static final long serialVersionUID = 1;

        Exit() {
            super(null, null, false, false);
        }
    }

    private Worker() {}

    /**
     * Stands in for System.exit. It unwinds only once the output has been collected, since a
     * finally block could flush a writer that a real exit would have lost.
     */
    public static void exit(int status) {
        end(status & 0xff, false);
        throw new Exit();
    }

    /** Unless nothing of the program is left, it waits until the output has been collected. */
    private static synchronized void end(int status, boolean hasReturned) {
        if (isOver) {
            return;
        }
        try {
            Thread.interrupted();
            Runtime.runHooks();
            errors.flush();
            isOver = true;
            if (hasReturned && !undecided && threads().length == 1 && !loader.mayStartProcesses()) {
                say(status + " 0 0");
                return;
            }
            say(undecided ? "undecided" : Integer.toString(status));
            orders.readLine();
            hasToUnwind = true;
        } catch (IOException | InterruptedException lost) {
            java.lang.Runtime.getRuntime().halt(0);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable error) {
        // A class that does not link may be our doing.
        undecided |= error instanceof LinkageError && !(error instanceof ExceptionInInitializerError);
        if (!(error instanceof Exit)) {
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            error.printStackTrace(System.err);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Loader.read(arguments[0], arguments[1]);
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        try {
            orders = new BufferedReader(new InputStreamReader(new FileInputStream("/dev/fd/3"), "UTF-8"));
            answers = new FileOutputStream("/dev/fd/4");
            say("ready");
            for (int served = 1; ; served++) {
                System.setProperties((Properties) properties.clone());
                Locale.setDefault(locale);
                TimeZone.setDefault(null);
                Thread.setDefaultUncaughtExceptionHandler(HANDLER);
                MAIN.setUncaughtExceptionHandler(null);
                MAIN.setName("main");
                loader = Loader.after(loader);
                MAIN.setContextClassLoader(loader);
                if (served % CASES_BETWEEN_COLLECTIONS == 0) {
                    // This closes the files that cases have leaked, without flushing them.
                    System.gc();
                }
                String order = orders.readLine();
                if (order == null || !serve(arguments[1], order.split("\t", -1))) {
                    break;
                }
            }
        } finally {
            java.lang.Runtime.getRuntime().halt(0);
        }
    }

    /** Returns whether the JVM is fit for another case. */
    private static boolean serve(String mainClass, String[] order) throws IOException, InterruptedException {
        try (FileInputStream stdin = new FileInputStream("/dev/fd/5");
                FileOutputStream stdout = new FileOutputStream("/dev/fd/6");
                FileOutputStream stderr = new FileOutputStream("/dev/fd/7")) {
            in = stdin.getFD();
            out = stdout.getFD();
            err = stderr.getFD();
            System.setIn(new BufferedInputStream(stdin));
            if (CONSOLE_READER != null) {
                forgetConsoleReader();
            }
            System.setOut(new PrintStream(new BufferedOutputStream(stdout, 128), true));
            // A system call for each line would make a talkative program slow.
            errors = new PrintStream(new BufferedOutputStream(stderr), false);
            System.setErr(errors);
            isOver = false;
            hasToUnwind = false;
            int status = run(mainClass, Arrays.copyOfRange(order, 1, order.length));
            awaitOtherThreads();
            end(status, true);
            for (Thread thread : threads()) {
                if (thread != MAIN) {
                    thread.join(UNWIND_MILLIS);
                }
            }
        }
        boolean isFit = threads().length == 1;
        if (isFit && hasToUnwind) {
            say("ready");
        }
        return isFit;
    }

    private static Field consoleReader() {
        try {
            for (Field field : Class.forName("java.lang.IO").getDeclaredFields()) {
                if (field.getType() == BufferedReader.class) {
                    field.setAccessible(true);
                    return field;
                }
            }
        } catch (ClassNotFoundException earlierJava) {
            // It has no such reader.
        }
        return null;
    }

    private static void forgetConsoleReader() {
        try {
            CONSOLE_READER.set(null, null);
        } catch (IllegalAccessException refused) {
            undecided = true;
        }
    }

    private static int run(String mainClass, String[] arguments) {
        try {
            invokeMain(loader.start(mainClass), arguments);
        } catch (InvocationTargetException | LinkageError error) {
            try {
                MAIN.getUncaughtExceptionHandler().uncaughtException(MAIN, error instanceof Error ? error : error.getCause());
            } catch (Exit exited) {
                // The program's own handler has given the status.
            }
            return 1;
        } catch (Exit exited) {
            // So has a class's initialiser.
        } catch (ReflectiveOperationException | RuntimeException error) {
            undecided = true;
        }
        return 0;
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
    private static void awaitOtherThreads() throws InterruptedException {
        Thread.interrupted();
        for (boolean waited = true; waited && !isOver; ) {
            waited = false;
            for (Thread thread : threads()) {
                if (thread != MAIN && !thread.isDaemon()) {
                    thread.join(UNWIND_MILLIS);
                    waited = true;
                }
            }
        }
    }

    private static Thread[] threads() {
        ThreadGroup group = MAIN.getThreadGroup();
        Thread[] threads = new Thread[group.activeCount() + 8];
        return Arrays.copyOf(threads, group.enumerate(threads));
    }

    private static void say(String line) throws IOException {
        answers.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
