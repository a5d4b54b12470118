package tritreehints;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashSet;
import java.util.Set;

/** Compiled into a copy of a program, to tell where it is. ../probe.rs describes its orders and what it writes. */
public final class Probe {
    public static final int EDIT;

    private static final int DETAILED = 20_000;
    private static final long PATIENCE_MILLIS = 2000;
    private static final PrintStream CHANNEL = System.err;
    private static final Set<Integer> SEEN = new HashSet<>();
    private static final char MODE;
    private static final long LIMIT;
    private static long steps;

    static {
        String[] order;
        try {
            order = new String(Files.readAllBytes(Paths.get("TRITREE_ORDER")), "UTF-8").split(" ");
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        MODE = order[0].charAt(0);
        EDIT = Integer.parseInt(order[1]);
        LIMIT = Long.parseLong(order[2]);
        if (MODE != 'r') {
            PrintStream nowhere = new PrintStream(new OutputStream() {
                @Override
                public void write(int ignored) {}
            });
            System.setOut(MODE == 't' ? CHANNEL : nowhere);
            System.setErr(nowhere);
        }
        if (MODE == 'h') {
            watch(Thread.currentThread());
        }
    }

    private Probe() {}

    public static void step(int step) {
        if (++steps > LIMIT) {
            stop(Thread.currentThread());
        }
        if (MODE == 'r' || MODE == 'h' && steps < LIMIT / 2) {
            return;
        }
        if (SEEN.add(step) || MODE == 't' && steps < DETAILED) {
            CHANNEL.print("\036" + step + "\037");
            CHANNEL.flush();
        }
    }

    /** For a program that waits, or spins within a library. */
    private static void watch(Thread program) {
        Thread watcher = new Thread() {
            @Override
            public void run() {
                try {
                    Thread.sleep(PATIENCE_MILLIS);
                    Probe.stop(program);
                } catch (InterruptedException ended) {
                    // There is nothing to tell.
                }
            }
        };
        watcher.setDaemon(true);
        watcher.start();
    }

    private static void stop(Thread program) {
        StringBuilder stack = new StringBuilder("\036S");
        if (MODE == 'h') {
            for (StackTraceElement frame : program.getStackTrace()) {
                stack.append("\tat ").append(frame).append('\n');
            }
        }
        CHANNEL.println(stack);
        System.exit(3);
    }
}
