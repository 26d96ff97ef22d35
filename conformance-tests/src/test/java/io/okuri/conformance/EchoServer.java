package io.okuri.conformance;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/** Answers each connection's first byte with a fixed reply, by default of one byte. */
final class EchoServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket();
  private final byte[] reply;

  EchoServer() throws IOException {
    this("\1");
  }

  EchoServer(String reply) throws IOException {
    this.reply = reply.getBytes(US_ASCII);
    listener.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0));
    Thread thread = new Thread(this::serve, "echo");
    thread.setDaemon(true);
    thread.start();
  }

  URI endpoint() {
    return URI.create("echo://127.0.0.1:" + listener.getLocalPort());
  }

  /** Whether a round trip was completed. */
  static boolean answers(URI endpoint) {
    return !replyOf(endpoint).isEmpty();
  }

  /** Empty unless a round trip was completed. */
  static String replyOf(URI endpoint) {
    try (Socket socket = new Socket(endpoint.getHost(), endpoint.getPort())) {
      socket.getOutputStream().write(1);
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    } catch (IOException e) {
      return "";
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket client = listener.accept()) {
        if (client.getInputStream().read() >= 0) {
          client.getOutputStream().write(reply);
        }
      } catch (IOException e) {
        // The client has gone, or the server was closed.
      }
    }
  }
}
