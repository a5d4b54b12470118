// A right, model-written solution: linked nodes, searched level by level.
// Usage: java Solution INPUT OUTPUT

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

public class Solution {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new FileReader(args[0], StandardCharsets.ISO_8859_1));
        PrintWriter out = new PrintWriter(args[1], StandardCharsets.ISO_8859_1);
        TernaryTree tree = new TernaryTree(out);
        String line;
        while ((line = in.readLine()) != null) {
            Command command = Command.parse(line);
            if (command == null) {
                out.println("Input error.");
                out.close();
                System.exit(1);
            }
            command.applyTo(tree);
        }
        in.close();
        out.close();
    }
}

/** One valid line of input. */
final class Command {
    private final String name;
    private final String a;
    private final String b;

    private Command(String name, String a, String b) {
        this.name = name;
        this.a = a;
        this.b = b;
    }

    /** Returns null if the line is not a command. */
    static Command parse(String line) {
        for (char c : line.toCharArray()) {
            if (c <= ' ' || c == 0x7F) {
                return null;
            }
        }
        int open = line.indexOf('(');
        if (open < 0 || !line.endsWith(")")) {
            return null;
        }
        String name = line.substring(0, open);
        String inside = line.substring(open + 1, line.length() - 1);
        switch (name) {
            case "AddL":
            case "AddM":
            case "AddR":
            case "Exchange":
                return parsePair(name, inside);
            case "DelL":
            case "DelM":
            case "DelR":
                return inside.isEmpty() ? null : new Command(name, inside, null);
            case "Print":
                return inside.isEmpty() ? new Command(name, null, null) : null;
            default:
                return null;
        }
    }

    /** Splits at the last comma of the first run of commas. */
    private static Command parsePair(String name, String inside) {
        int comma = inside.indexOf(',');
        if (comma < 0) {
            return null;
        }
        while (inside.startsWith(",", comma + 1)) {
            comma++;
        }
        String first = inside.substring(0, comma);
        String second = inside.substring(comma + 1);
        if (first.isEmpty() || second.isEmpty()) {
            return null;
        }
        if (name.startsWith("Add") && second.equals("$")) {
            return null; // The payload would be empty.
        }
        return new Command(name, first, second);
    }

    void applyTo(TernaryTree tree) {
        if (name.startsWith("Add")) {
            tree.add(name.charAt(3), a, b);
        } else if (name.startsWith("Del")) {
            tree.delete(name.charAt(3), a);
        } else if (name.equals("Exchange")) {
            tree.exchange(a, b);
        } else {
            tree.print();
        }
    }
}

/** A side is 'L', 'M' or 'R'. */
final class Node {
    String payload;
    Node left;
    Node middle;
    Node right;

    Node(String payload) {
        this.payload = payload;
    }

    Node child(char side) {
        return side == 'L' ? left : side == 'M' ? middle : right;
    }

    void setChild(char side, Node node) {
        if (side == 'L') {
            left = node;
        } else if (side == 'M') {
            middle = node;
        } else {
            right = node;
        }
    }

    List<Node> children() {
        List<Node> present = new ArrayList<>();
        for (Node node : new Node[] {left, middle, right}) {
            if (node != null) {
                present.add(node);
            }
        }
        return present;
    }
}

final class TernaryTree {
    private final Node root = new Node("root");
    private final PrintWriter out;

    TernaryTree(PrintWriter out) {
        this.out = out;
    }

    /** All nodes, top level first, each level from left to right. */
    private List<List<Node>> levels() {
        List<List<Node>> levels = new ArrayList<>();
        List<Node> current = List.of(root);
        while (!current.isEmpty()) {
            levels.add(current);
            List<Node> next = new ArrayList<>();
            for (Node node : current) {
                next.addAll(node.children());
            }
            current = next;
        }
        return levels;
    }

    /** The nodes with this payload on the deepest level that has one, from left to right. */
    private List<Node> deepest(String payload) {
        List<Node> best = new ArrayList<>();
        for (List<Node> level : levels()) {
            List<Node> matches = new ArrayList<>();
            for (Node node : level) {
                if (node.payload.equals(payload)) {
                    matches.add(node);
                }
            }
            if (!matches.isEmpty()) {
                best = matches;
            }
        }
        return best;
    }

    void add(char side, String a, String b) {
        boolean overwrite = b.startsWith("$");
        String text = overwrite ? b.substring(1) : b;
        List<Node> parents = deepest(a);
        if (parents.isEmpty()) {
            return;
        }
        Node parent = parents.get(parents.size() - 1);
        Node child = parent.child(side);
        if (child == null) {
            parent.setChild(side, new Node(text));
        } else if (overwrite) {
            child.payload = text;
        } else {
            out.println("Add operation not possible.");
        }
    }

    void delete(char side, String a) {
        List<Node> owners = deepest(a);
        if (owners.isEmpty()) {
            return;
        }
        Node owner = owners.get(0);
        owner.setChild(side, null);
    }

    void exchange(String a, String b) {
        String replacement = b.startsWith("$") ? a + b.substring(1) : b;
        for (List<Node> row : levels()) {
            for (Node each : row) {
                if (each.payload.equals(a)) {
                    each.payload = replacement;
                }
            }
        }
    }

    void print() {
        for (List<Node> printed : levels()) {
            List<String> payloads = new ArrayList<>();
            for (Node item : printed) {
                payloads.add(item.payload);
            }
            out.println(String.join(" ; ", payloads));
        }
    }
}
