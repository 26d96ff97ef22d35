package io.okuri.examples.documents;

import static io.okuri.examples.documents.DocumentsApplication.QUEUE;

import io.okuri.Job;
import io.okuri.QueueStats;
import io.okuri.spring.OkuriScheduled;
import io.okuri.spring.OkuriTemplate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

@Component
class NightlyReport {
  private static final Logger LOG = LoggerFactory.getLogger(NightlyReport.class);

  private final OkuriTemplate okuri;

  NightlyReport(OkuriTemplate okuri) {
    this.okuri = okuri;
  }

  @OkuriScheduled(cron = "${documents.report-cron}", overlap = true)
  void report(Job job) {
    QueueStats stats = okuri.queue(QUEUE).stats();
    LOG.info(
        "Report for {}: {} waiting, {} failed",
        job.scheduledFor().orElse(job.sentAt()),
        stats.ready(),
        stats.deadLetters());
  }
}
