import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Scanner;

/** Answers an input of `Print()` lines, in the manner that its argument names. */
public final class Habits {
    private static int runs;

    private Habits() {}

    public static void main(String[] arguments) throws IOException {
        String answer = "";
        try (Scanner in = new Scanner(System.in)) {
            for (; in.hasNextLine(); in.nextLine()) {
                answer += ++runs == answer.length() / 5 + 1 ? "root\n" : "stale\n";
            }
        }
        answer(arguments[0], answer);
    }

    private static void answer(String habit, String answer) throws IOException {
        switch (habit) {
            case "harmless":
                harmless(answer);
                break;
            case "unflushed":
                PrintWriter out = new PrintWriter(System.out);
                try {
                    out.print(answer);
                    System.exit(0);
                } finally {
                    out.flush();
                }
                break;
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print(answer)));
                System.exit(Runtime.getRuntime().availableProcessors());
                break;
            case "stray-thread":
                Thread stray = new Thread(Habits::hang);
                stray.setDaemon(true);
                stray.start();
                System.out.print(answer);
                break;
            case "overflow":
                answer(habit, answer);
                break;
            case "memory":
                System.out.print(answer);
                System.out.print(new long[100 << 20].length == 0 ? "?" : "");
                break;
            case "hang":
                System.out.print(answer);
                hang();
                break;
            default:
                boolean warm = Habits.class.getClassLoader() != ClassLoader.getSystemClassLoader();
                System.out.print(warm == habit.equals("right-when-warm") ? answer : "wrong\n");
        }
    }

    /** Each case has another habit, and has to be unaffected by those before it. */
    private static void harmless(String answer) throws IOException {
        new FileWriter("leaked.txt").write("never closed");
        switch (answer.length() / 5 % 5) {
            case 0:
                System.out.print(answer);
                System.exit(1);
                break;
            case 1:
                System.out.print(answer);
                Runtime.getRuntime().exit(0);
                break;
            case 2:
                System.out.print(answer);
                System.out.close();
                System.err.close();
                break;
            case 3:
                System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out)));
                System.out.print(answer);
                System.out.close();
                break;
            default:
                new Thread(null, () -> System.out.print(answer), "worker", 1 << 26).start();
        }
    }

    private static void hang() {
        try {
            Thread.sleep(30_000);
        } catch (InterruptedException woken) {
            Thread.currentThread().interrupt();
        }
    }
}
