package tritree;

import javax.tools.ToolProvider;

/** The compiler as a program for Worker, which keeps it warm from one build to the next. */
public final class Compiler {
    private Compiler() {}

    public static void main(String[] arguments) {
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, System.out, System.out, arguments));
    }
}
