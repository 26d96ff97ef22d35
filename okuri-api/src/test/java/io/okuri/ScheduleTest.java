package io.okuri;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.support.CronExpression;

class ScheduleTest {
  private static final ZoneId PARIS = ZoneId.of("Europe/Paris");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*/20 * * * * *    | 2030-01-01T00:00:20Z 2030-01-01T00:00:40Z 2030-01-01T00:01:00Z",
        "5/20 3 * * *      | 2030-01-01T03:05:00Z 2030-01-01T03:25:00Z 2030-01-01T03:45:00Z",
        "0 9 * * sat-SUN   | 2030-01-05T09:00:00Z 2030-01-06T09:00:00Z 2030-01-12T09:00:00Z",
        "0 0 * * 7         | 2030-01-06T00:00:00Z 2030-01-13T00:00:00Z",
        "0 0 13 * FRI      | 2030-01-04T00:00:00Z 2030-01-11T00:00:00Z 2030-01-13T00:00:00Z",
        "0 0 */10 * FRI    | 2030-01-11T00:00:00Z 2030-02-01T00:00:00Z 2030-03-01T00:00:00Z",
        "0 0 L * ?         | 2030-01-31T00:00:00Z 2030-02-28T00:00:00Z",
        "0 0 * * FRIL      | 2030-01-25T00:00:00Z 2030-02-22T00:00:00Z",
        "0 0 * * 1#5       | 2030-04-29T00:00:00Z 2030-07-29T00:00:00Z",
        "0 0 29 feb *      | 2032-02-29T00:00:00Z 2036-02-29T00:00:00Z",
        "0 0 * 2 1#5       | 2044-02-29T00:00:00Z 2072-02-29T00:00:00Z 2112-02-29T00:00:00Z",
        "@weekly           | 2030-01-06T00:00:00Z 2030-01-13T00:00:00Z"
      })
  void firesWhenItsFieldsMatch(String expression, String times) {
    assertFires(Schedule.cron(expression), "2030-01-01T00:00:00Z", times.split(" "));
  }

  @Test
  void aTimeInTheGapRunsJustAfterIt() {
    assertFires(
        Schedule.cron("30 2 * * *").withZone(PARIS),
        "2030-03-30T00:00:00Z",
        "2030-03-30T02:30+01:00",
        "2030-03-31T03:00+02:00",
        "2030-04-01T02:30+02:00");
  }

  @Test
  void severalTimesInTheGapAndAtItsEndRunOnce() {
    assertFires(
        Schedule.cron("0,30 2-3 * * *").withZone(PARIS),
        "2030-03-31T00:00:00Z",
        "2030-03-31T03:00+02:00",
        "2030-03-31T03:30+02:00",
        "2030-04-01T02:00+02:00");
  }

  @Test
  void aTimeThatComesTwiceRunsTheFirstTimeOnly() {
    Schedule schedule = Schedule.cron("30 2 * * *").withZone(PARIS);

    assertFires(
        schedule, "2030-10-27T00:00+02:00", "2030-10-27T02:30+02:00", "2030-10-28T02:30+01:00");
    assertFires(schedule, "2030-10-27T02:10+01:00", "2030-10-28T02:30+01:00");
  }

  @Test
  void anExpressionForEveryHourFollowsTheTimeThatPasses() {
    Schedule schedule = Schedule.cron("30 * * * *").withZone(PARIS);

    assertFires(
        schedule,
        "2030-10-27T02:00+02:00",
        "2030-10-27T02:30+02:00",
        "2030-10-27T02:30+01:00",
        "2030-10-27T03:30+01:00");
    assertFires(
        schedule, "2030-03-31T01:00+01:00", "2030-03-31T01:30+01:00", "2030-03-31T03:30+02:00");
  }

  @Test
  void gapsOfHalfAnHourOfAWholeDayAndAtMidnightAreAlike() {
    assertFires(
        Schedule.cron("15 2 * * *").withZone(ZoneId.of("Australia/Lord_Howe")),
        "2019-10-05T12:00+10:30",
        "2019-10-06T02:30+11:00",
        "2019-10-07T02:15+11:00");
    assertFires(
        Schedule.cron("0 12 * * *").withZone(ZoneId.of("Pacific/Apia")),
        "2011-12-29T13:00-10:00",
        "2011-12-31T00:00+14:00",
        "2011-12-31T12:00+14:00");
    assertFires(
        Schedule.cron("@daily").withZone(ZoneId.of("America/Sao_Paulo")),
        "2017-10-14T12:00-03:00",
        "2017-10-15T01:00-02:00",
        "2017-10-16T00:00-02:00");
  }

  @Test
  void anIntervalCountsFrom1970() {
    assertFires(
        Schedule.every(ofMinutes(90)),
        "2030-01-01T00:00:00.001Z",
        "2030-01-01T01:30:00Z",
        "2030-01-01T03:00:00Z");
    assertFires(Schedule.every(ofSeconds(1)), "1969-12-31T23:59:58.5Z", "1969-12-31T23:59:59Z");
  }

  /**
   * Spring differs by design where both fields of days are restricted, and for a time of day that
   * the clocks skip or repeat. So those have the cases above.
   */
  @Test
  void agreesWithSpringOnRandomExpressions() {
    for (int seed = 0; seed < 2000; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      boolean hourly = random.nextBoolean();
      boolean byWeekday = random.nextBoolean();
      String weekday =
          oneOf(random, "MON-FRI", "sat,SUN", "0", "7", "3L", "2#" + random.nextInt(1, 5), "1-3,5");
      String expression =
          String.join(
              " ",
              field(random, 0, 59),
              field(random, 0, 59),
              hourly ? "*" : field(random, 0, 23),
              byWeekday ? "*" : oneOf(random, field(random, 1, 28), field(random, 1, 28), "L"),
              field(random, 1, 12),
              byWeekday ? weekday : "?");
      ZoneId zone =
          hourly
              ? ZoneId.of(oneOf(random, "Europe/Paris", "America/New_York"))
              : ZoneId.of(oneOf(random, "UTC", "Asia/Kolkata"));
      Schedule ours = Schedule.cron(expression).withZone(zone);
      CronExpression springs = CronExpression.parse(expression);
      Instant time =
          Instant.parse(
                  oneOf(
                      random,
                      "2030-03-31T00:00:00Z",
                      "2030-10-27T00:00:00Z",
                      "2031-12-31T22:00:00Z"))
              .plusSeconds(random.nextInt(7200));
      for (int run = 0; run < 10; run++) {
        Instant expected = springs.next(time.atZone(zone)).toInstant();
        assertThat(ours.nextAfter(time)).as("%s after %s", ours, time).isEqualTo(expected);
        time = expected;
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "* * * *         | five fields",
        "* * * * * * *   | and has 7",
        "60 * * * *      | the minute must be from 0 to 59, not 60",
        "* 24 * * *      | the hour must be from 0 to 23",
        "* * 0 * *       | the day of the month must be from 1 to 31",
        "* * * JUNE *    | 'JUNE' is no month",
        "* * * * 8       | the day of the week must be from 0 to 7",
        "*/0 * * * *     | the step of the minute must be from 1",
        "*/90 * * * *    | the step of the minute must be from 1 to 60",
        "30-10 * * * *   | runs backwards",
        "1,,2 * * * *    | '' is no minute",
        "* * 15W * *     | '15W' is no day of the month",
        "0 0 30 2 *      | never fires",
        "0 0 31 4,6 ?    | never fires",
        "@reboot         | five fields"
      })
  void aBadExpressionIsRefusedWithItsCause(String expression, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.cron(expression))
        .withMessageContaining(expression)
        .withMessageContaining(cause);
  }

  @Test
  void anIntervalIsASecondOrMoreAndHasNoZone() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.every(ofMillis(999)))
        .withMessageContaining("from 1s");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.every(ofSeconds(1)).withZone(PARIS))
        .withMessageContaining("no time zone");
  }

  @Test
  void spacingMakesNoOtherSchedule() {
    assertThat(Schedule.cron(" 0  3 * *\t*\n"))
        .isEqualTo(Schedule.cron("0 3 * * *"))
        .isNotEqualTo(Schedule.cron("0 3 * * *").withOverlap(true));
  }

  private static void assertFires(Schedule schedule, String after, String... times) {
    Instant time = OffsetDateTime.parse(after).toInstant();
    for (String expected : times) {
      time = schedule.nextAfter(time);
      assertThat(time).isEqualTo(OffsetDateTime.parse(expected).toInstant());
    }
  }

  private static String field(SplittableRandom random, int min, int max) {
    int first = random.nextInt(min, max + 1);
    int last = random.nextInt(first, max + 1);
    int step = random.nextInt(1, 8);
    return oneOf(
        random,
        "*",
        "" + first,
        first + "," + last,
        first + "-" + last,
        "*/" + step,
        first + "-" + last + "/" + step);
  }

  private static String oneOf(SplittableRandom random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
