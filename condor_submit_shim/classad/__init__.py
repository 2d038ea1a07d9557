"""The ClassAd language: quoting and evaluating expressions."""
