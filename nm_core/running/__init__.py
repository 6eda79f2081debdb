"""Running a program: choosing a backend, driving it, and counting what comes out."""
