"""The phishing task's learners, tutors and models of people."""
