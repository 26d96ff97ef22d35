package io.okuri.console.web;

/** Ends a request with a page that says what is wrong. */
public final class PageException extends RuntimeException {
  private final int status;
  private final String title;

  public PageException(int status, String title, String detail) {
    super(detail);
    this.status = status;
    this.title = title;
  }

  public static PageException notFound(String detail) {
    return new PageException(404, "Not found", detail);
  }

  public int status() {
    return status;
  }

  public String title() {
    return title;
  }
}
