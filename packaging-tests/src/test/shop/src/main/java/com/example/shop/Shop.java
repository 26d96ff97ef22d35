package com.example.shop;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;

/** Takes a store's URL and an order. Ships the orders that are waiting, and leaves one behind. */
public final class Shop {
  private Shop() {}

  public static void main(String[] args) {
    try (Okuri okuri = Okuri.open(args[0])) {
      Class<?> engine = okuri.getClass();
      System.out.println("engine " + engine.getPackageName());
      System.out.println("module " + engine.getModule().getName());
      System.out.println("loader " + engine.getClassLoader().getName());

      MessageQueue orders = okuri.openOrCreate("orders");
      orders.send(Message.of(args[1]));
      orders.worker(Shop::ship).untilEmpty().run();
      orders.send(Message.of("more " + args[1]));
    }
  }

  private static void ship(Job order) {
    System.out.println("shipped " + order.text());
  }
}
