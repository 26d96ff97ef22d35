package io.okuri.console.web;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** The pages' Mustache templates, which escape every value. */
public final class Templates {
  private final MustacheFactory factory = new DefaultMustacheFactory(Templates::open);

  /** A name is looked up in the last of the scopes that has it. */
  String render(String name, Object... scopes) {
    StringWriter html = new StringWriter();
    factory.compile(name + ".html").execute(html, List.of(scopes));
    return html.toString();
  }

  private static Reader open(String name) {
    InputStream template = Templates.class.getResourceAsStream("templates/" + name);
    return new InputStreamReader(Objects.requireNonNull(template, name), StandardCharsets.UTF_8);
  }
}
