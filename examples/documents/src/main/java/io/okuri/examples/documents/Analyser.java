package io.okuri.examples.documents;

import static io.okuri.examples.documents.DocumentsApplication.QUEUE;

import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.spring.OkuriWorker;
import java.time.Duration;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

@Component
class Analyser {
  private static final Pattern WORD = Pattern.compile("\\S+");

  private final Duration timeAPage;

  Analyser(@Value("${documents.time-a-page}") Duration timeAPage) {
    this.timeAPage = timeAPage;
  }

  /** A cancel interrupts it, and the exception ends the job as cancelled. */
  @OkuriWorker(queue = QUEUE, concurrency = 8)
  Analysis analyse(Document document, Job job) throws InterruptedException {
    if (document.pages() == null) {
      throw new PermanentFailureException("the document has no pages");
    }
    long words = 0;
    for (int page = 0; page < document.pages().size(); page++) {
      job.setProgress(100 * page / document.pages().size());
      Thread.sleep(timeAPage.toMillis()); // Stands for real work, such as recognising text.
      words += WORD.matcher(document.pages().get(page)).results().count();
    }
    return new Analysis(document.title(), words);
  }
}
