import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A ternary tree that is searched level by level. */
public class Solution {
    private static final Pattern ADD = Pattern.compile("Add([LMR])\\((.+)\\)");
    private static final Pattern DEL = Pattern.compile("Del([LMR])\\((.+)\\)");
    private static final Pattern EXCHANGE = Pattern.compile("Exchange\\((.+)\\)");

    private static class InputException extends Exception {
        private static final long serialVersionUID = 1L;
    }

    private static class Node {
        String payload;
        Node left;
        Node middle;
        Node right;

        Node(String payload) {
            this.payload = payload;
        }

        Node getChild(char side) {
            if (side == 'L') {
                return left;
            }
            return side == 'M' ? middle : right;
        }

        void setChild(char side, Node child) {
            switch (side) {
                case 'L':
                    left = child;
                    break;
                case 'M':
                    middle = child;
                    break;
                default:
                    right = child;
                    break;
            }
        }

        void appendChildrenTo(List<Node> list) {
            if (left != null) {
                list.add(left);
            }
            if (middle != null) {
                list.add(middle);
            }
            if (right != null) {
                list.add(right);
            }
        }
    }

    private final Node root = new Node("root");
    private final PrintWriter out = new PrintWriter(System.out, false, StandardCharsets.UTF_8);

    /** All nodes, one list for each level, each list from left to right. */
    private List<List<Node>> levels() {
        List<List<Node>> result = new ArrayList<>();
        List<Node> current = List.of(root);
        while (!current.isEmpty()) {
            result.add(current);
            List<Node> next = new ArrayList<>();
            for (Node node : current) {
                node.appendChildrenTo(next);
            }
            current = next;
        }
        return result;
    }

    private Node findRightmost(String wanted) {
        Node last = null;
        for (List<Node> level : levels()) {
            for (Node candidate : level) {
                if (candidate.payload.equals(wanted)) {
                    last = candidate;
                }
            }
        }
        return last;
    }

    private Node findLeftmost(String wanted) {
        List<List<Node>> rows = levels();
        for (int depth = rows.size() - 1; depth >= 0; depth--) {
            List<Node> row = rows.get(depth);
            for (int i = 0; i < row.size(); i++) {
                if (row.get(i).payload.equals(wanted)) {
                    return row.get(i);
                }
            }
        }
        return null;
    }

    private void add(char side, String a, String b) throws InputException {
        boolean dollar = b.startsWith("$");
        String value = dollar ? b.substring(1) : b;
        if (value.isEmpty()) {
            throw new InputException();
        }
        Node parent = findRightmost(a);
        if (parent == null) {
            return;
        }
        Node existing = parent.getChild(side);
        if (existing == null) {
            parent.setChild(side, new Node(value));
        } else if (dollar) {
            existing.payload = value;
        } else {
            out.println("Add operation not possible.");
        }
    }

    private void delete(char side, String a) {
        Node owner = findLeftmost(a);
        if (owner != null) {
            owner.setChild(side, null);
        }
    }

    private void exchange(String a, String b) {
        String replacement = b;
        if (b.charAt(0) == '$') {
            replacement = a + b.substring(1);
        }
        Deque<Node> stack = new ArrayDeque<>();
        stack.push(root);
        while (!stack.isEmpty()) {
            Node top = stack.pop();
            if (top.payload.equals(a)) {
                top.payload = replacement;
            }
            for (char side : new char[] {'L', 'M', 'R'}) {
                Node below = top.getChild(side);
                if (below != null) {
                    stack.push(below);
                }
            }
        }
    }

    private void print() {
        for (List<Node> nodes : levels()) {
            StringJoiner joiner = new StringJoiner(" ; ");
            for (Node each : nodes) {
                joiner.add(each.payload);
            }
            out.println(joiner);
        }
    }

    /** Splits at the last comma of the first run of commas. */
    private static String[] split(String text) throws InputException {
        int comma = text.indexOf(',');
        if (comma < 0) {
            throw new InputException();
        }
        while (comma + 1 < text.length() && text.charAt(comma + 1) == ',') {
            comma++;
        }
        String first = text.substring(0, comma);
        String second = text.substring(comma + 1);
        if (first.isEmpty() || second.isEmpty()) {
            throw new InputException();
        }
        return new String[] {first, second};
    }

    private void execute(String line) throws InputException {
        for (char c : line.toCharArray()) {
            if (c <= ' ' || c == 127) {
                throw new InputException();
            }
        }
        Matcher addMatch = ADD.matcher(line);
        Matcher delMatch = DEL.matcher(line);
        Matcher exchangeMatch = EXCHANGE.matcher(line);
        if (line.equals("Print()")) {
            print();
        } else if (addMatch.matches()) {
            String[] parts = split(addMatch.group(2));
            add(addMatch.group(1).charAt(0), parts[0], parts[1]);
        } else if (delMatch.matches()) {
            delete(delMatch.group(1).charAt(0), delMatch.group(2));
        } else if (exchangeMatch.matches()) {
            String[] pair = split(exchangeMatch.group(1));
            exchange(pair[0], pair[1]);
        } else {
            throw new InputException();
        }
    }

    private void run(BufferedReader reader) throws IOException {
        try {
            String input;
            while ((input = reader.readLine()) != null) {
                execute(input);
            }
        } catch (InputException e) {
            out.println("Input error.");
        } finally {
            out.flush();
        }
    }

    public static void main(String[] args) throws IOException {
        InputStreamReader stdin = new InputStreamReader(System.in, StandardCharsets.UTF_8);
        new Solution().run(new BufferedReader(stdin));
    }
}
