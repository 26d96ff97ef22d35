package io.okuri.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.sqs.protocol.Protocol;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One connection to a gateway under test, for what no SDK would send. */
final class RawConnection implements AutoCloseable {
  /** Header names are in lower case. */
  record Answer(int status, Map<String, String> headers, String body) {
    boolean isEmptyReceive() {
      return body.equals("{}") || body.contains("<ReceiveMessageResult></ReceiveMessageResult>");
    }

    String code() {
      return headers.getOrDefault("x-amzn-query-error", "none").replaceFirst(";.*", "");
    }
  }

  private final Socket socket;
  private final String host;

  private final Protocol protocol;

  RawConnection(URI gateway) throws IOException {
    this(gateway, Protocol.JSON);
  }

  RawConnection(URI gateway, Protocol protocol) throws IOException {
    this.protocol = protocol;
    this.socket = new Socket(gateway.getHost(), gateway.getPort());
    this.host = gateway.getAuthority();
    socket.setSoTimeout(60_000);
  }

  static Answer post(URI gateway, String action, String json, String... headers)
      throws IOException {
    try (RawConnection connection = new RawConnection(gateway)) {
      return connection.post(action, json, headers).read();
    }
  }

  RawConnection post(String action, String json, String... headers) throws IOException {
    return protocol == Protocol.JSON
        ? head(action, json.getBytes(UTF_8).length, headers).write(json)
        : postForm("/", asForm(action, json), headers);
  }

  RawConnection postForm(String path, String form, String... headers) throws IOException {
    String length = "Content-Length: " + form.getBytes(UTF_8).length;
    return start(
            "POST " + path,
            Stream.concat(Stream.of(length), Stream.of(headers)).toArray(String[]::new))
        .write(form);
  }

  /** The size of the body that {@link #post} would send. */
  int lengthOf(String action, String json) {
    return (protocol == Protocol.JSON ? json : asForm(action, json)).getBytes(UTF_8).length;
  }

  /** For a request that has only plain values and lists of them. */
  private static String asForm(String action, String json) {
    StringBuilder form = new StringBuilder("Action=" + URLEncoder.encode(action, UTF_8));
    for (var member : JsonMapper.shared().readTree(json).properties()) {
      boolean list = member.getValue().isArray();
      int index = 0;
      for (JsonNode value : list ? member.getValue().values() : List.of(member.getValue())) {
        form.append('&').append(member.getKey()).append(list ? "." + ++index : "");
        form.append('=').append(URLEncoder.encode(value.asString(), UTF_8));
      }
    }
    return form.toString();
  }

  RawConnection head(String action, long length, String... headers) throws IOException {
    return start(
        "POST /",
        Stream.concat(
                Stream.of("X-Amz-Target: AmazonSQS." + action, "Content-Length: " + length),
                Stream.of(headers))
            .toArray(String[]::new));
  }

  RawConnection start(String methodAndPath, String... headers) throws IOException {
    List<String> lines = new ArrayList<>(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: " + host);
    }
    return write(methodAndPath + " HTTP/1.1\r\n" + String.join("\r\n", lines) + "\r\n\r\n");
  }

  static Answer get(URI gateway, String path, String... headers) throws IOException {
    try (RawConnection connection = new RawConnection(gateway)) {
      return connection.start("GET " + path, headers).read();
    }
  }

  /** The sum of a metric's series whose lines start so. */
  static long metric(URI gateway, String start) throws IOException {
    return get(gateway, "/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(start))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  static void awaitMetric(URI gateway, String start, long value)
      throws IOException, InterruptedException {
    while (metric(gateway, start) != value) {
      Thread.sleep(20);
    }
  }

  RawConnection write(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(UTF_8));
    return this;
  }

  Answer read() throws IOException {
    int status = Integer.parseInt(line().substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
    Map<String, String> headers = new HashMap<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] parts = line.split(": ", 2);
      headers.put(parts[0].toLowerCase(Locale.ROOT), parts[1]);
    }
    byte[] body =
        socket.getInputStream().readNBytes(Integer.parseInt(headers.get("content-length")));
    return new Answer(status, headers, new String(body, UTF_8));
  }

  boolean hasAnswer() throws IOException {
    return socket.getInputStream().available() > 0;
  }

  void hangUp() throws IOException {
    socket.close();
  }

  @Override
  public void close() throws IOException {
    hangUp();
  }

  String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = socket.getInputStream().read(); c != '\n'; c = socket.getInputStream().read()) {
      if (c < 0) {
        throw new SocketException("the gateway closed the connection");
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
