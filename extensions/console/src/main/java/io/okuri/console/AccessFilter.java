package io.okuri.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may use a console that runs alone: those who know its password, or else only this host. */
final class AccessFilter extends HttpFilter {
  /** By name alone, since a page's own name can be pointed at this host. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[?(::1|0:0:0:0:0:0:0:1)]?");

  private static final String BASIC = "Basic ";

  private final @Nullable String password;

  AccessFilter(@Nullable String password) {
    this.password = password;
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (password == null) {
      if (LOOPBACK.matcher(request.getServerName()).matches()) {
        chain.doFilter(request, response);
      } else {
        refuse(response, 403, "A console with no password answers only to localhost.");
      }
      return;
    }
    Optional<String> user = userWith(password, request.getHeader("Authorization"));
    if (user.isEmpty()) {
      response.setHeader("WWW-Authenticate", "Basic realm=\"okuri\", charset=\"UTF-8\"");
      refuse(response, 401, "Give your name, and the console's password.");
      return;
    }
    chain.doFilter(
        new HttpServletRequestWrapper(request) {
          @Override
          public String getRemoteUser() {
            return user.get();
          }
        },
        response);
  }

  private static Optional<String> userWith(String password, @Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
      return Optional.empty();
    }
    String[] given;
    try {
      byte[] login = Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
      given = new String(login, UTF_8).split(":", 2);
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
    return given.length == 2
            && MessageDigest.isEqual(given[1].getBytes(UTF_8), password.getBytes(UTF_8))
        ? Optional.of(given[0])
        : Optional.empty();
  }

  private static void refuse(HttpServletResponse response, int status, String why)
      throws IOException {
    response.setStatus(status);
    response.setContentType("text/plain;charset=UTF-8");
    response.getWriter().println(why);
  }
}
