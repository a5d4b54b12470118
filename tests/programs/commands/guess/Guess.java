import java.util.Scanner;

public class Guess {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        int low = 1;
        int high = n;
        int guess = (1 + n) / 2;
        while (low <= high) {
            System.out.println(guess);
            System.out.flush();

            String answer = in.next();
            if (answer.equals("correct")) {
                break;
            } else if (answer.equals("higher")) {
                low = guess + 1;
            } else {
                high = guess - 1;
            }
            guess = (low + high) / 2;
        }
    }
}
