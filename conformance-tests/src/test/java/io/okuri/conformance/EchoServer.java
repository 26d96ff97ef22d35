package io.okuri.conformance;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;

/** Answers each connection's first byte with the same byte. */
final class EchoServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket();

  EchoServer() throws IOException {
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
    try (Socket socket = new Socket(endpoint.getHost(), endpoint.getPort())) {
      socket.getOutputStream().write(1);
      return socket.getInputStream().read() == 1;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket client = listener.accept()) {
        client.getOutputStream().write(client.getInputStream().read());
      } catch (IOException e) {
        // The client has gone, or the server was closed.
      }
    }
  }
}
