"""What every layer needs: results and tables, files, deadlines, limits, compiling."""
