package io.okuri.examples.documents;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Every replica is the same: it takes requests, and does its share of the jobs. */
@SpringBootApplication
public class DocumentsApplication {
  static final String QUEUE = "documents";

  public static void main(String[] args) {
    SpringApplication.run(DocumentsApplication.class, args);
  }
}
