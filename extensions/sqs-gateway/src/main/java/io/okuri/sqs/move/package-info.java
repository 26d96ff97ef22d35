/**
 * Message move tasks: redrives in the background, which any gateway can list and cancel. Internal:
 * its classes are public only to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.move;

import org.jspecify.annotations.NullMarked;
