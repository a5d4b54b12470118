package tritreehints;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;

/** Compiled into a copy of a program, to tell where it is. hint/probe.rs describes its orders and what it writes. */
public final class Probe {
    private static final int DETAILED = 20_000;
    private static final long PATIENCE_MILLIS = 2000;
    private static final long TICK_MILLIS = 5;
    private static final int TICKS = 250;

    // An initialiser would have a warm worker load the whole program anew for each case.
    private static PrintStream channel;
    private static Set<Integer> seen;
    private static char mode;
    private static int edit;
    private static long limit;
    private static long steps;
    private static volatile int current;

    private Probe() {}

    private static void obey() {
        String[] order;
        try (FileInputStream file = new FileInputStream(System.getenv("TRITREE_ORDER"))) {
            byte[] text = new byte[64];
            order = new String(text, 0, file.read(text), "UTF-8").split(" ");
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        channel = System.err;
        seen = new HashSet<>();
        mode = order[0].charAt(0);
        edit = Integer.parseInt(order[1]);
        limit = Long.parseLong(order[2]);
        if (mode != 'r') {
            PrintStream nowhere = new PrintStream(new OutputStream() {
                @Override
                public void write(int ignored) {}
            });
            System.setOut(mode == 't' ? channel : nowhere);
            System.setErr(nowhere);
        }
        if (mode == 'h' || mode == 'p') {
            watch(Thread.currentThread());
        }
    }

    public static int edit() {
        if (mode == 0) {
            obey();
        }
        return edit;
    }

    public static void step(int step) {
        edit();
        if (mode == 'p') {
            current = step;
            return;
        }
        if (++steps > limit) {
            stop(Thread.currentThread());
        }
        if (mode == 'r' || mode == 'h' && steps < limit / 2) {
            return;
        }
        if (seen.add(step) || mode == 't' && steps < DETAILED) {
            channel.print("\036" + step + "\037");
            channel.flush();
        }
    }

    /** For a program that waits, or spins within a library. */
    private static void watch(Thread program) {
        Thread watcher = new Thread() {
            @Override
            public void run() {
                try {
                    for (int tick = 0; mode == 'p' && tick < TICKS; tick++) {
                        Thread.sleep(TICK_MILLIS);
                        channel.print("\036" + current + "\037");
                    }
                    Thread.sleep(mode == 'p' ? 0 : PATIENCE_MILLIS);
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
        if (mode == 'h') {
            for (StackTraceElement frame : program.getStackTrace()) {
                stack.append("\tat ").append(frame).append('\n');
            }
        }
        channel.println(stack);
        System.exit(3);
    }
}
