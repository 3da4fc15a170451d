import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Prints a property of the user's own, then what each of the JDK's clients gets from each URL. */
public class Clients {
  public static void main(String[] urls) throws Exception {
    System.out.println(System.getProperty("own"));
    HttpClient client = HttpClient.newHttpClient();
    for (String url : urls) {
      HttpURLConnection connection = (HttpURLConnection) URI.create(url + "/old").toURL().openConnection();
      System.out.println(new String(connection.getInputStream().readAllBytes()));
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(url + "/new")).POST(HttpRequest.BodyPublishers.ofString("hello")).build();
      System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
  }
}
