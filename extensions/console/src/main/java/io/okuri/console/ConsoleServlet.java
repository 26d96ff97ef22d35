package io.okuri.console;

import static java.util.Objects.requireNonNull;

import io.okuri.Okuri;
import io.okuri.console.page.PageRouter;
import io.okuri.console.web.PageRequest;
import io.okuri.console.web.Templates;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * The console, to mount under any path that ends in {@code /*}.
 *
 * <pre>{@code
 * context.addServlet("okuri", new ConsoleServlet(okuri, ConsoleOptions.defaults())).addMapping("/okuri/*");
 * }</pre>
 *
 * <p>It refuses cross-site requests, but <b>logs nobody in</b>: put it behind the application's own
 * security. Each change is logged with the request's user. It never closes the node.
 */
public final class ConsoleServlet extends HttpServlet {
  private final transient Templates templates = new Templates();
  private final transient ConsoleOptions options;
  private final transient PageRouter router;

  /** A console for the queues of a node's store. It makes no request until a page is asked for. */
  public ConsoleServlet(Okuri node, ConsoleOptions options) {
    this.options = requireNonNull(options);
    this.router = new PageRouter(requireNonNull(node), options.hideBodies());
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    router.handle(new PageRequest(request, response, templates, options.readOnly()));
  }

  /** Stops its threads, and any redrive or discard that is under way. */
  @Override
  public void destroy() {
    router.close();
  }
}
