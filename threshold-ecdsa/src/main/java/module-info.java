/** Threshold ECDSA. Experimental and unaudited. */
module org.splicesig.threshold {
  requires com.google.protobuf;
  requires org.bouncycastle.provider;
  requires org.splicesig.core;
}
