/** An example. {@link io.okuri.examples.invoices.InvoiceService} is the part to read. */
@NullMarked
package io.okuri.examples.invoices;

import org.jspecify.annotations.NullMarked;
