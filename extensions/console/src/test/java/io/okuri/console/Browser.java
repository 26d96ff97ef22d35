package io.okuri.console;

import com.deque.html.axecore.results.Rule;
import com.deque.html.axecore.selenium.AxeBuilder;
import io.okuri.fixtures.server.InstalledPrograms;
import io.okuri.fixtures.server.Skips;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A real Chromium, which can resolve no name and so reaches only 127.0.0.1. */
record Browser(ChromeDriver driver) implements AutoCloseable {
  static Browser start() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(installed("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // It does not start as root otherwise.
    }
    // Given both programs, Selenium does not run its manager, which downloads and reports.
    ChromeDriverService service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(new File(installed("chromedriver")))
            .build();
    return new Browser(new ChromeDriver(service, options));
  }

  void open(URI page) {
    driver.get(page.toString());
  }

  String text() {
    return driver.findElement(By.tagName("body")).getText();
  }

  void waitFor(String text) {
    ConsoleTestBase.until(() -> text().contains(text));
  }

  /**
   * Clicks the first link or button with this text. A refresh may replace it, so it tries again.
   */
  void click(String label) {
    clickAt("", label);
  }

  /** Likewise, in the section or row that has some other text. */
  void click(String label, String beside) {
    clickAt("//*[self::section[not(.//tr)] or self::tr][contains(., '" + beside + "')]", label);
  }

  WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  void emulate(int width, String scheme) {
    resize(width, 800);
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  long pageSize(String dimension) {
    return (Long) driver.executeScript("return document.documentElement.scroll" + dimension);
  }

  /** What axe-core finds serious or critical. */
  List<String> accessibilityFaults() {
    return new AxeBuilder()
        .disableIframeTesting().analyze(driver).getViolations().stream()
            .filter(rule -> List.of("serious", "critical").contains(rule.getImpact()))
            .map(Browser::describe)
            .toList();
  }

  /** Errors since the last call, but for pages whose status is one. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(
            message -> !message.contains("Failed to load resource") || message.contains("/assets/"))
        .toList();
  }

  void screenshot(String name) throws IOException {
    resize((int) pageSize("Width"), (int) Math.min(2000, pageSize("Height")));
    Files.write(
        Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  private void clickAt(String scope, String label) {
    By control =
        By.xpath(scope + "//*[self::a or self::button][normalize-space()='" + label + "']");
    ConsoleTestBase.until(
        () -> {
          driver.findElement(control).click();
          return true;
        });
  }

  private static String describe(Rule rule) {
    return rule.getId() + ": " + rule.getNodes().get(0).getHtml();
  }

  private static String installed(String program) {
    return InstalledPrograms.onPath(program)
        .orElseThrow(
            () -> Skips.because("the console in a browser: " + program + " is not on the PATH"));
  }
}
