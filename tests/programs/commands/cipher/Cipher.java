import java.util.Scanner;

public class Cipher {
    public static void main(String[] args) {
        if (args.length != 1 || !args[0].matches("[A-Za-z]+")) {
            System.out.println("Usage: cipher KEY");
            System.exit(1);
        }
        String key = args[0].toLowerCase();
        Scanner in = new Scanner(System.in);
        String line = in.hasNextLine() ? in.nextLine() : "";
        String result = "";
        int used = 0;
        for (char c : line.toCharArray()) {
            if (Character.isLetter(c)) {
                char base = Character.isUpperCase(c) ? 'A' : 'a';
                int shift = key.charAt(used % key.length()) - 'a';
                result += (char) (base + (c - base + shift) % 26);
                used++;
            } else {
                result += c;
            }
        }
        System.out.println(result);
    }
}
