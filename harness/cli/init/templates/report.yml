      - name: Write the job summary
        if: always()
        run: cat "$RUNNER_TEMP"/report/{,scenarios/}summary.md >> "$GITHUB_STEP_SUMMARY" || true
      - name: Keep the report and its evidence
        if: always()
        uses: actions/upload-artifact@v7.0.0
        with:
          name: report-${{ runner.os }}
          path: ${{ runner.temp }}/report
          retention-days: 14
          overwrite: true
