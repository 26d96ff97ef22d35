package io.okuri.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** One request to the console, and its response. */
public final class PageRequest {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private final Templates templates;
  private final boolean readOnly;

  /** What every template may use. */
  private final Map<String, Object> common = new HashMap<>();

  public PageRequest(
      HttpServletRequest request,
      HttpServletResponse response,
      Templates templates,
      boolean readOnly)
      throws IOException {
    this.request = request;
    this.response = response;
    this.templates = templates;
    this.readOnly = readOnly;
    request.setCharacterEncoding("UTF-8");
    response.setHeader("Content-Security-Policy", POLICY);
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Referrer-Policy", "same-origin");
    response.setHeader("Cache-Control", "no-store");
    common.put("base", base());
    common.put("writable", !readOnly);
    // Spring Security leaves its token here, and wants it back with each form.
    Optional.ofNullable(request.getAttribute("_csrf")).ifPresent(token -> set("csrf", token));
  }

  /** Refuses what another site has made a browser send, and any change to a read-only console. */
  public void admit() {
    boolean reads = List.of("GET", "HEAD").contains(request.getMethod());
    if (!reads && !isPost()) {
      throw new PageException(405, "Not allowed", "The console takes only GET and POST.");
    }
    boolean followsALink = reads && "navigate".equals(request.getHeader("Sec-Fetch-Mode"));
    if (!followsALink && isCrossSite()) {
      throw new PageException(403, "Refused", "This request came from another site.");
    } else if (!reads && readOnly) {
      throw new PageException(403, "Read-only", "This console cannot change anything.");
    }
  }

  public boolean isPost() {
    return request.getMethod().equals("POST");
  }

  /** The parts of the path below the console's own. */
  public List<String> path() {
    return Stream.of(requireNonNullElse(request.getPathInfo(), "").split("/", -1))
        .filter(part -> !part.isEmpty())
        .toList();
  }

  /** A parameter of the query or the form, unless it is empty. */
  public Optional<String> parameter(String name) {
    return Optional.ofNullable(request.getParameter(name)).filter(value -> !value.isEmpty());
  }

  /** Who made the request, for the log. */
  public String user() {
    return requireNonNullElse(request.getRemoteUser(), "anonymous")
        + " at "
        + request.getRemoteAddr();
  }

  /** A query with its question mark, from names and values in turn. It leaves out empty values. */
  public static String query(String... pairs) {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    for (int i = 0; i < pairs.length; i += 2) {
      if (!pairs[i + 1].isEmpty()) {
        query.add(pairs[i] + "=" + URLEncoder.encode(pairs[i + 1], UTF_8));
      }
    }
    return query.toString();
  }

  /** Gives the template another value. */
  public PageRequest set(String name, Object value) {
    common.put(name, value);
    return this;
  }

  public void render(String template, String title, Object model) throws IOException {
    set("title", title);
    send("text/html;charset=UTF-8", templates.render(template, common, model).getBytes(UTF_8));
  }

  /** A page about a store that is down keeps trying, and so becomes the page that was asked for. */
  public void renderProblem(PageException problem) throws IOException {
    response.setStatus(problem.status());
    set("live", problem.status() == 503 && !isPost());
    render("problem", problem.title(), Map.of("detail", "" + problem.getMessage()));
  }

  /** Takes a path below the console's own. */
  public void redirect(String path) {
    response.setStatus(303);
    response.setHeader("Location", base() + path);
  }

  public void header(String name, String value) {
    response.setHeader(name, value);
  }

  public void send(String type, byte[] body) throws IOException {
    response.setContentType(type);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }

  private String base() {
    return request.getServletContext().getContextPath() + request.getServletPath();
  }

  /** Browsers send the first header only over HTTPS or to localhost, and the second with a POST. */
  private boolean isCrossSite() {
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return !List.of("same-origin", "none").contains(site);
    }
    String origin = request.getHeader("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equals(request.getHeader("Host"));
  }
}
